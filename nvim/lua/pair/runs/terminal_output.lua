-- Finding a command's own output in a terminal buffer.
--
-- The row of a mark is only a hint: Neovim 0.10 gives none, and rows move when the scrollback is full or is cleared.
-- So output starts below the line where the command is seen typed. Whatever is in doubt is nil.

---@class pair.Span Where a command's output may be.
---@field command string
---@field first? integer The row of its start mark.
---@field last? integer The row of its end mark.
---@field column? integer The column of its end mark.
---@field top integer The first row of the screen when it started.
---@field above string[] The rows around that one, to tell whether they have moved.

local M = {}

local MOST_ROWS = 10000
local SIGILS = { "$", "#", "%", ">", "❯", "➜", "→", "λ", "»", "›", "✗", "✔", ")", "]", ":" }
-- These prompts also start lines of output: pytest's and TAP's anywhere, yarn's and bun's among the first two.
local UNTELLING_ROWS = { [""] = math.huge, [">"] = math.huge, ["#"] = math.huge, ["$"] = 2 }
local PROMPT_BYTES, OPENING_BYTES = 500, 8

---@param buffer integer
---@param first integer
---@param last integer
---@return string[]
function M.rows(buffer, first, last)
  return vim.api.nvim_buf_get_lines(buffer, math.max(first, 1) - 1, math.max(last, 0), false)
end

---The last row that holds anything, and its text.
---@param buffer integer
---@return integer, string
function M.bottom(buffer)
  local count = vim.api.nvim_buf_line_count(buffer)
  local rows = M.rows(buffer, count - vim.o.lines, count)
  for index = #rows, 1, -1 do
    if rows[index]:find("%S") then
      return count - #rows + index, rows[index]
    end
  end
  return count - #rows, ""
end

---Whether the terminal broke a line after `row`. Test runners fill a row on purpose with rules and progress.
---@param row string
---@param width integer
---@return boolean
local function wraps(row, width)
  if #row < width or (#row > width and not row:find("[\128-\255]")) or vim.api.nvim_strwidth(row) ~= width then
    return false
  end
  local ending = row:sub(-6)
  return not (ending:find("[-=_!*.][-=_!*. ][-=_!*. ]$") or ending:find("%%%]$") or ending:sub(1, 3) == ending:sub(4))
    or ending:find("%w$") ~= nil
end

---@param rows string[]
---@param width integer
---@return string[]
function M.unwrap(rows, width)
  local lines, pieces = {}, {}
  for index, row in ipairs(rows) do
    pieces[#pieces + 1] = row
    if index == #rows or not wraps(row, width) then
      lines[#lines + 1], pieces = table.concat(pieces), {}
    end
  end
  return lines
end

---@param lines string[]
---@return string
local function text_of(lines)
  while #lines > 0 and not lines[#lines]:find("%S") do
    lines[#lines] = nil
  end
  return #lines > 0 and table.concat(lines, "\n") .. "\n" or ""
end

---@param text string
---@return string?
local function closing_sigil(text)
  for _, sigil in ipairs(SIGILS) do
    if vim.endswith(vim.trim(text), sigil) then
      return sigil
    end
  end
end

---The line on which `typed` ends, if it stands alone from `column` of line `index` on. Shells break long ones.
---@param lines string[]
---@param index integer
---@param column integer
---@param typed string
---@return integer?
local function typed_until(lines, index, column, typed)
  local seen = lines[index]:sub(column)
  while #seen < #typed and lines[index + 1] and vim.startswith(typed, seen) do
    index = index + 1
    seen = seen .. lines[index]
  end
  local after = seen:sub(#typed + 1)
  return vim.startswith(seen, typed) and (not after:find("%S") or after:find("^  ")) and index or nil
end

---The first and the last line of the latest place where `command` was typed, and the prompt before it.
---@param lines string[]
---@param command string
---@return integer? first, integer? last, string? prompt
local function typed_at(lines, command)
  local typed = vim.split(command, "\n")
  local opening = typed[1]:sub(1, OPENING_BYTES)
  for index = #lines, 1, -1 do
    local line = lines[index]
    local column = line:find(opening, 1, true)
    while column and column <= PROMPT_BYTES do
      local prompt, last = line:sub(1, column - 1), typed_until(lines, index, column, typed[1])
      if last and (closing_sigil(prompt) or prompt:find("^[\128-\255]+ .* $")) then
        return index, last + #typed - 1, prompt
      end
      column = line:find(opening, column + 1, true)
    end
  end
end

---The rows up to `last`, as lines, without the next prompt.
---@param buffer integer
---@param first integer
---@param last integer
---@param column? integer
---@param width integer
---@return string[]
local function lines_between(buffer, first, last, column, width)
  local rows = M.rows(buffer, math.max(first, last - MOST_ROWS), last)
  if column and #rows > 0 then
    rows[#rows] = vim.fn.strcharpart(rows[#rows], 0, column)
  end
  return M.unwrap(rows, width)
end

---Where the output starts, if that is known without looking for the typed command.
---@param buffer integer
---@param span pair.Span
---@param width integer
---@return integer?
local function known_start(buffer, span, width)
  local count, scrollback = vim.api.nvim_buf_line_count(buffer), vim.bo[buffer].scrollback
  if count > scrollback then
    return nil
  end
  if (";" .. span.command .. ";"):find("[;&]%s*clear%s*[;&]") then
    local now = M.rows(buffer, span.top - 1, span.top)
    if span.top > 1 and now[1] ~= span.above[1] then
      return 1
    end
    -- Enter may have scrolled one more row away before the screen was cleared.
    return now[#now] == span.above[#span.above] and span.top + 1 or span.top
  end
  local typed = span.first and table.concat(M.unwrap(M.rows(buffer, span.first - 3, span.first - 1), width), "\n")
  local ending = span.command:match("(%S+)%s*$"):sub(-width)
  -- bash reports `( ... )` only when it is over, so both of its marks are in one place.
  local late = span.first == span.last and span.command:find("^%(")
  return typed and not late and typed:match("[^\n]*$"):find(ending, 1, true) and span.first or nil
end

---The lines above the prompt that followed the command, when no mark tells where that is.
---@param lines string[]
---@param later (string|false)[]
---@return string[]?
local function above_next_prompt(lines, later)
  for index = #later, 1, -1 do
    local command = later[index]
    local at = command and typed_at(lines, command)
    if not at then
      return nil
    end
    lines = vim.list_slice(lines, 1, at - 1)
  end
  if #later == 0 and closing_sigil(vim.split(lines[#lines] or "", "  ")[1]) then
    lines[#lines] = nil
  end
  return lines
end

---The output of a command that has ended. `later` has the commands that started since, `false` for a private one.
---@param buffer integer
---@param span pair.Span
---@param later (string|false)[]
---@param width integer
---@return string?
function M.output(buffer, span, later, width)
  local bottom, last_prompt = M.bottom(buffer)
  local start = known_start(buffer, span, width)
  local lines
  if span.last and (#later == 0 or (start and start == span.first)) then
    lines = lines_between(buffer, start or 1, span.last, span.column, width)
  else
    start = #later == 0 and start or nil
    lines = above_next_prompt(lines_between(buffer, start or 1, bottom, nil, width), later)
  end
  if start or not lines then
    return lines and text_of(lines)
  end
  local _, at, prompt = typed_at(lines, span.command)
  if not at and bottom < math.min(MOST_ROWS, vim.bo[buffer].scrollback) then
    return nil
  end
  lines, prompt = vim.list_slice(lines, (at or 0) + 1), vim.trim(prompt or last_prompt)
  for index, line in ipairs(lines) do
    if index > (UNTELLING_ROWS[prompt] or 0) and vim.startswith(line, prompt .. " ") and vim.trim(line) ~= prompt then
      return nil
    end
  end
  return text_of(lines)
end

---All that a terminal which ran one command holds.
---@param buffer integer
---@param width integer
---@return string
function M.whole(buffer, width)
  local lines = lines_between(buffer, 1, (M.bottom(buffer)), nil, width)
  if (lines[#lines] or ""):find("^%[Process exited %-?%d+%]") then
    lines[#lines] = nil
  end
  return text_of(lines)
end

return M
