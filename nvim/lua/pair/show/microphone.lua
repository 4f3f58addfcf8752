-- Esc drops a question that is being listened to. The keys are watched only for that time.

local keyboard = require("pair.watch.keyboard")
local link = require("pair.link")

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace("pair.microphone")
local ESCAPE = vim.keycode("<Esc>")

---@param _ string
---@param typed? string
local function drop_on_escape(_, typed)
  if typed == ESCAPE and keyboard.is_typed(typed) then
    link.send({ type = "stop" })
  end
end

---@param listening? string What the status says that Pair listens to.
function M.update(listening)
  vim.on_key(listening == "question" and drop_on_escape or nil, NAMESPACE)
end

return M
