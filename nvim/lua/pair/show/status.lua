-- What the daemon's `status` puts on screen: the statusline segment, signs in the margin, and the keys.

local borrowed_keys = require("pair.show.borrowed_keys")
local keyboard = require("pair.watch.keyboard")
local link = require("pair.link")
local when_idle = require("pair.show.when_idle")

local M = {}

local api = vim.api
local NAMESPACE = api.nvim_create_namespace("pair.signs")

local segment = ""
---@type {file: string, line: integer}[]
local signs = {}

local function draw_signs()
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    if api.nvim_buf_is_loaded(buffer) then
      api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
    end
  end
  for _, place in ipairs(signs) do
    if vim.fn.bufloaded(place.file) == 1 then
      -- Unlike bufnr(), this takes the name as it is and not as a pattern.
      local buffer = vim.fn.bufadd(place.file)
      local row = math.max(math.min(place.line or 1, api.nvim_buf_line_count(buffer)) - 1, 0)
      api.nvim_buf_set_extmark(buffer, NAMESPACE, row, 0, { sign_text = "◆", sign_hl_group = "PairSign" })
    end
  end
end

---Esc drops a question that is being listened to.
---@param _ string
---@param typed? string
local function drop_on_escape(_, typed)
  if typed == "\27" and keyboard.mode_if_typed(typed) then
    link.send({ type = "stop" })
  end
end

---@param status {text: string?, keys: string[]?, signs: table[]?, listening: string?}
---@param reply? boolean
function M.update(status, reply)
  borrowed_keys.offer(status.keys or {})
  vim.on_key(status.listening == "question" and drop_on_escape or nil, NAMESPACE)
  when_idle.hold("signs", reply, function()
    if not vim.deep_equal(signs, status.signs or {}) then
      signs = status.signs or {}
      draw_signs()
    end
  end)
  -- It moves no text, and someone who has just saved is waiting to see red or green.
  when_idle.hold("status", true, function()
    local text = (status.text or ""):gsub("%c", " "):gsub("%%", "%%%%")
    if text ~= segment then
      segment = text
      vim.cmd("redrawstatus!")
    end
  end)
end

---@return string
function M.segment()
  return segment
end

api.nvim_create_autocmd("BufWinEnter", {
  group = api.nvim_create_augroup("pair.signs", {}),
  callback = function()
    if #signs > 0 then
      draw_signs()
    end
  end,
})

return M
