-- Tells the daemon which files are open, and of their edits and saves. Text goes only where the daemon said `watch`.

local UnsentEdit = require("pair.watch.unsent_edit")
local author = require("pair.watch.author")
local limits = require("pair.limits")
local link = require("pair.link")
local origin = require("pair.origin")

---@class pair.Tracked
---@field file string
---@field unsent pair.UnsentEdit
---@field room integer The buffer can grow by at least this many bytes before it is too large.
---@field watched? boolean
---@field listening? boolean
---@field in_bulk? boolean A change of many lines is under way, and Pair reads its result instead of listening to it.
---@field as_on_disk? boolean The write under way changes nothing.
---@field rewritten? boolean Such a write is done, and is told unless Neovim now quits.
---@field in_own_edit? boolean Pair is making a change, which is told as one edit when it is whole.

local M = {}

local api = vim.api
local PAUSE_MS = 500
-- More than this before Neovim is free again is a bulk edit, such as `:%s` or its undo.
local BULK_LINES, BULK_CHANGES = 100, 20
local BULK_GARBAGE_KB = 4096

---@type table<integer, pair.Tracked>
local tracked = {}
local timer = assert(vim.uv.new_timer())

---Called as the user's edit begins, under textlock.
---@type fun()
M.on_user_edit = function() end

---@param buffer integer
---@return integer
local function room_in(buffer)
  return limits.BUFFER_BYTES - api.nvim_buf_get_offset(buffer, api.nvim_buf_line_count(buffer))
end

---The rows that a change has left, or nil when it has made the buffer too large.
---Asking for a buffer's size is the dearest part of a key, so a single row is set against the room that was left.
---@param buffer integer
---@param entry pair.Tracked
---@param first integer
---@param new_last integer
---@return string[]?
local function changed_rows(buffer, entry, first, new_last)
  local row = new_last - first == 1 and api.nvim_buf_get_lines(buffer, first, new_last, false)[1]
  entry.room = row and #row < entry.room and entry.room - #row - 1 or room_in(buffer)
  if entry.room >= 0 then
    return row and { row } or api.nvim_buf_get_lines(buffer, first, new_last, false)
  end
end

---@param entry pair.Tracked
---@param overtaken? boolean The buffer has changed again, and that change is no part of this edit.
---@param suggestion? integer The one that this edit makes.
---@return integer? id
local function send_edit(entry, overtaken, suggestion)
  local by = entry.unsent.by
  local hunks = by and entry.unsent:close(overtaken or not entry.listening) or {}
  for _, hunk in ipairs(hunks) do
    hunk.lines = entry.watched and hunk.lines or nil
  end
  if #hunks > 0 then
    return link.send({ type = "edit", file = entry.file, hunks = hunks, by = by, suggestion = suggestion })
  end
end

---Start again from the buffer as it is.
---@param buffer integer
---@param entry pair.Tracked
local function send_text(buffer, entry)
  entry.unsent, entry.room = UnsentEdit.new(buffer), 0
  if entry.watched then
    link.send({ type = "text", file = entry.file, lines = entry.unsent.sent, modified = vim.bo[buffer].modified })
  end
end

---@param buffer integer
local function drop(buffer)
  local entry = tracked[buffer]
  if entry then
    send_edit(entry, true)
    tracked[buffer] = nil
    link.send({ type = "unload", file = entry.file })
  end
end

local listen, end_bulk

function M.flush()
  timer:stop()
  for buffer, entry in pairs(tracked) do
    end_bulk(buffer, entry)
    local was_bulk = entry.unsent.unrecorded
    send_edit(entry)
    if was_bulk then
      -- Its garbage is paid for in this pause, and not by the undo that may follow.
      collectgarbage("step", BULK_GARBAGE_KB)
    end
    -- `:wq` with nothing to write is a way to quit. As work, it would replace the day's note with an empty one.
    if entry.rewritten and vim.v.exiting == vim.NIL then
      link.send({ type = "save", file = entry.file })
    end
    entry.rewritten = nil
  end
end

local flush_later = vim.schedule_wrap(M.flush)

---Listen again after a bulk edit.
---@param buffer integer
---@param entry pair.Tracked
function end_bulk(buffer, entry)
  if tracked[buffer] == entry and entry.in_bulk then
    entry.in_bulk, entry.room = false, 0
    if room_in(buffer) < 0 then
      entry.unsent.unrecorded = nil
      return drop(buffer)
    end
    listen(buffer, entry)
  end
end

---@param buffer integer
---@param entry pair.Tracked
function listen(buffer, entry)
  -- Since Neovim was last free.
  local lines, changes = 0, 0
  -- The pause counts from here. Otherwise a long command would use it up, and be diffed before the next key.
  local function end_burst()
    lines, changes = 0, 0
    end_bulk(buffer, entry)
    vim.uv.update_time()
    timer:start(PAUSE_MS, 0, flush_later)
  end
  entry.listening = api.nvim_buf_attach(buffer, false, {
    on_lines = function(_, _, _, first, last, new_last)
      if tracked[buffer] ~= entry then
        return true
      elseif changes == 0 then
        timer:stop()
        vim.schedule(end_burst)
      end
      lines, changes = lines + new_last - first, changes + 1
      local is_bulk = (lines > BULK_LINES or changes > BULK_CHANGES) and not entry.in_own_edit
      local rows = not is_bulk and changed_rows(buffer, entry, first, new_last)
      if not (rows or is_bulk) then
        drop(buffer)
        return true
      elseif entry.in_own_edit then
        return
      end
      local by = author.now()
      -- After a bulk edit the buffer is read as it is, so the edit that is closed here has this change in it.
      local is_sent = entry.unsent.by ~= by and entry.unsent.unrecorded
      if entry.unsent.by ~= by then
        send_edit(entry, true)
      end
      if by == "user" then
        M.on_user_edit()
      end
      if is_bulk then
        entry.in_bulk, entry.unsent.by, entry.unsent.unrecorded = true, by, true
        return true
      elseif not is_sent then
        entry.unsent:record(by, first, last, rows)
      end
    end,
    on_reload = function()
      if tracked[buffer] == entry and room_in(buffer) < 0 then
        drop(buffer)
      elseif tracked[buffer] == entry then
        send_edit(entry, true)
        send_text(buffer, entry)
      end
    end,
    on_detach = function()
      entry.listening = false
      -- `:edit!` detaches too, and has read the file again by then.
      vim.schedule(function()
        if tracked[buffer] == entry and not entry.listening then
          drop(buffer)
        end
      end)
    end,
  })
end

---Bring what the daemon knows in line with the buffer's name, kind and size.
---@param buffer integer
local function track(buffer)
  if tracked[buffer] then
    end_bulk(buffer, tracked[buffer])
  end
  local file = api.nvim_buf_is_loaded(buffer) and room_in(buffer) >= 0 and origin.file_of(buffer)
  local entry = tracked[buffer]
  if entry and entry.file ~= file then
    drop(buffer)
    entry = nil
  end
  if entry and not entry.listening then
    send_edit(entry)
    send_text(buffer, entry)
    listen(buffer, entry)
  elseif file and not entry then
    tracked[buffer] = { file = file, unsent = UnsentEdit.new(buffer), room = 0 }
    listen(buffer, tracked[buffer])
    link.send({ type = "buffer", file = file })
  end
end

---The daemon may read this file.
---@param file string
---@return integer? buffer
function M.watch(file)
  for buffer, entry in pairs(tracked) do
    end_bulk(buffer, entry)
    if entry.file == file and entry.in_own_edit then
      entry.watched = true
      -- The daemon must not read half a change.
      link.send({ type = "text", file = file, lines = entry.unsent.sent, modified = vim.bo[buffer].modified })
      return buffer
    elseif entry.file == file and entry.listening then
      send_edit(entry)
      entry.watched = true
      send_text(buffer, entry)
      return buffer
    end
  end
end

---Let Pair change a buffer. What it does until it calls the result is one edit, and not the user's.
---@param buffer integer
---@return (fun(suggestion: integer?): integer?)? finish_edit Nil for a buffer that Pair does not follow.
function M.begin_own_edit(buffer)
  track(buffer)
  M.flush()
  local entry = tracked[buffer]
  if entry then
    entry.in_own_edit = true
    return function(suggestion)
      entry.in_own_edit, entry.unsent.by = false, "other"
      return send_edit(entry, false, suggestion)
    end
  end
end

---What one daemon allowed, the next may not.
function M.unwatch()
  for _, entry in pairs(tracked) do
    entry.watched = false
  end
end

---@param buffer integer
---@return string? file
function M.watched_file(buffer)
  local entry = tracked[buffer]
  return entry and entry.watched and entry.file or nil
end

---The buffers of a file whose text is as the daemon has it, so that the lines it names are theirs.
---@param file string
---@return integer[]
function M.in_step(file)
  return vim.tbl_filter(function(buffer)
    local entry = tracked[buffer]
    return entry.watched and not entry.unsent.by and (entry.file == file or vim.uv.fs_realpath(entry.file) == file)
  end, vim.tbl_keys(tracked))
end

---@return table[] messages
function M.restate()
  return vim.tbl_map(function(entry)
    return { type = "buffer", file = entry.file }
  end, vim.tbl_values(tracked))
end

---Read a bulk edit's result now, before a formatter changes the buffer or it is unloaded.
---@param buffer integer
local function record_bulk(buffer)
  local entry = tracked[buffer]
  if entry and entry.unsent.unrecorded then
    end_bulk(buffer, entry)
    entry.unsent:catch_up()
  end
end

---@param event {buf: integer, match: string}
local function saving(event)
  record_bulk(event.buf)
  local entry = tracked[event.buf]
  if entry then
    entry.as_on_disk = not vim.bo[event.buf].modified and vim.uv.fs_stat(event.match) ~= nil
  end
end

---@param event {buf: integer, match: string}
local function saved(event)
  track(event.buf)
  local file, entry = origin.file_of(event.buf), tracked[event.buf]
  -- `:write other` leaves the buffer's own file as it was.
  if file and vim.uv.fs_realpath(event.match) == vim.uv.fs_realpath(file) then
    M.flush()
    if entry and entry.as_on_disk then
      entry.rewritten = true
      flush_later()
    else
      link.send({ type = "save", file = file })
    end
  end
end

---A buffer that goes with its changes unwritten leaves the file as it is on disk, which the daemon must hear.
---@param event {buf: integer}
local function unloading(event)
  record_bulk(event.buf)
  local entry, options = tracked[event.buf], vim.bo[event.buf]
  local is_utf8 = options.fileencoding == "utf-8" or options.fileencoding == ""
  local stat = entry and entry.watched and options.modified and is_utf8 and vim.uv.fs_stat(entry.file)
  if stat and stat.type == "file" and stat.size <= limits.BUFFER_BYTES then
    M.flush()
    local readable, lines = pcall(vim.fn.readfile, entry.file)
    if readable then
      link.send({ type = "text", file = entry.file, lines = #lines > 0 and lines or { "" }, modified = false })
    end
  end
end

---@param group integer
function M.attach(group)
  api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "BufEnter" }, {
    group = group,
    callback = function(event)
      -- `:vimgrep` and previews read files by the thousand into unlisted buffers that the user never enters.
      if event.event == "BufEnter" or tracked[event.buf] or vim.bo[event.buf].buflisted then
        track(event.buf)
      end
    end,
  })
  api.nvim_create_autocmd("BufWritePre", { group = group, callback = saving })
  api.nvim_create_autocmd("BufWritePost", { group = group, callback = saved })
  api.nvim_create_autocmd("BufUnload", { group = group, callback = unloading })
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    if vim.bo[buffer].buflisted then
      track(buffer)
    end
  end
end

return M
