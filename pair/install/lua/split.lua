-- The chat in a terminal split of the Neovim that `pair open` started. It never keeps Neovim from quitting.
local M = {}

local api = vim.api

---@class pair.ChatSplit
---@field buffer integer
---@field beside boolean
---@field size integer

local MOVES = "h j k l w W p <C-h> <C-j> <C-k> <C-l> <C-w> <C-p> <Left> <Down> <Up> <Right>"

---@param chat pair.ChatSplit
---@return integer window
local function show(chat)
  local window = api.nvim_open_win(chat.buffer, false, {
    style = "minimal",
    win = -1,
    split = chat.beside and "right" or "below",
    [chat.beside and "width" or "height"] = chat.size,
  })
  vim.wo[window][0].winfixbuf = true
  vim.wo[window][0][chat.beside and "winfixwidth" or "winfixheight"] = true
  return window
end

---The windows, in every tab, that would keep Neovim open if the chat were not there. Pair's panel would not.
---@param chat pair.ChatSplit
---@return integer[]
local function editor_windows(chat)
  return vim.tbl_filter(function(window)
    local buffer = api.nvim_win_get_buf(window)
    local aside = vim.bo[buffer].buftype == "help" or vim.bo[buffer].filetype == "pair" or vim.wo[window].previewwindow
    return buffer ~= chat.buffer and not aside and api.nvim_win_get_config(window).relative == ""
  end, api.nvim_list_wins())
end

---A job of its own that is only drawn in the buffer: `:wqa` refuses to quit while a `:terminal` job runs (E948).
---@param chat pair.ChatSplit
---@param window integer
---@param folder string
---@return integer job
local function start(chat, window, folder)
  local job
  local terminal = api.nvim_win_call(window, function()
    return api.nvim_open_term(chat.buffer, {
      force_crlf = false,
      on_input = function(_, _, _, keys)
        pcall(api.nvim_chan_send, job, keys)
      end,
    })
  end)
  job = vim.fn.jobstart({ vim.env.PAIR_CMD, "chat" }, {
    cwd = folder,
    pty = true,
    width = api.nvim_win_get_width(window),
    height = vim.fn.winheight(window),
    env = { TERM = "xterm-256color" },
    on_stdout = function(_, lines)
      pcall(vim.fn.chansend, terminal, lines)
    end,
    on_exit = function(_, code)
      -- A chat that failed stays, so that its reason can be read.
      if code == 0 and vim.v.exiting == vim.NIL then
        pcall(api.nvim_buf_delete, chat.buffer, { force = true })
      end
    end,
  })
  return job
end

---@param chat pair.ChatSplit
---@param job integer
---@param group integer
local function act_as_terminal(chat, job, group)
  api.nvim_create_autocmd({ "WinResized", "VimResized" }, {
    group = group,
    callback = function()
      local window = vim.fn.win_findbuf(chat.buffer)[1]
      if window then
        pcall(vim.fn.jobresize, job, api.nvim_win_get_width(window), vim.fn.winheight(window))
      end
    end,
  })
  api.nvim_create_autocmd("BufEnter", {
    group = group,
    buffer = chat.buffer,
    -- Scheduled, so that a command that only passes through this window leaves the mode alone.
    callback = vim.schedule_wrap(function()
      if api.nvim_get_current_buf() == chat.buffer then
        vim.cmd.startinsert()
      end
    end),
  })
  api.nvim_create_autocmd("BufWipeout", {
    group = group,
    buffer = chat.buffer,
    callback = function()
      api.nvim_del_augroup_by_id(group)
      vim.fn.jobstop(job)
    end,
  })
  for move in MOVES:gmatch("%S+") do
    vim.keymap.set("t", "<C-w>" .. move, "<C-\\><C-n><C-w>" .. move, { buffer = chat.buffer })
  end
end

---@param chat pair.ChatSplit
---@param group integer
local function never_be_last(chat, group)
  api.nvim_create_autocmd("QuitPre", {
    group = group,
    callback = function()
      local windows = vim.fn.win_findbuf(chat.buffer)
      if #windows > 0 and vim.deep_equal(editor_windows(chat), { api.nvim_get_current_win() }) then
        for _, window in ipairs(windows) do
          api.nvim_win_hide(window)
        end
        -- Reached only when the quit was refused, as it is with unsaved changes.
        vim.schedule(function()
          if vim.v.exiting == vim.NIL then
            show(chat)
          end
        end)
      end
    end,
  })
  -- `:bdelete` closes the buffer's window when there is any other, and the chat's counts as one.
  api.nvim_create_autocmd("WinClosed", {
    group = group,
    callback = vim.schedule_wrap(function()
      local window = vim.fn.win_findbuf(chat.buffer)[1]
      if window and #editor_windows(chat) == 0 then
        local listed = vim.fn.getbufinfo({ buflisted = 1 })
        table.sort(listed, function(a, b)
          return a.lastused > b.lastused
        end)
        local buffer = listed[1] and listed[1].bufnr or api.nvim_create_buf(true, false)
        api.nvim_open_win(buffer, true, { win = -1, split = chat.beside and "left" or "above" })
        vim.cmd.stopinsert()
        local resize = chat.beside and api.nvim_win_set_width or api.nvim_win_set_height
        resize(window, chat.size)
      end
    end),
  })
end

---`:copen` opens below the last window, which is the chat's narrow one.
---@param chat pair.ChatSplit
---@param group integer
local function widen_quickfix(chat, group)
  api.nvim_create_autocmd("BufWinEnter", {
    group = group,
    callback = function()
      local above = vim.fn.winbufnr(vim.fn.winnr("k"))
      if chat.beside and above == chat.buffer and vim.fn.win_gettype() == "quickfix" then
        local height = api.nvim_win_get_height(0)
        vim.cmd.wincmd("J")
        api.nvim_win_set_height(0, height)
      end
    end,
  })
end

---Open the chat once Neovim has started, and leave the focus in the editor.
---@param folder string
---@param beside boolean
---@param size integer columns when beside, else rows
function M.open(folder, beside, size)
  api.nvim_create_autocmd("VimEnter", {
    once = true,
    -- Scheduled, so that start screens and restored sessions find the single window they expect.
    callback = vim.schedule_wrap(function()
      local chat = { buffer = api.nvim_create_buf(false, true), beside = beside, size = size }
      vim.b[chat.buffer].pair_chat = true
      api.nvim_buf_set_name(chat.buffer, "pair://chat")
      local group = api.nvim_create_augroup("pair.chat_split", {})
      act_as_terminal(chat, start(chat, show(chat), folder), group)
      never_be_last(chat, group)
      widen_quickfix(chat, group)
    end),
  })
end

return M
