-- Stands in for lazy.nvim 11, as far as a local plugin can tell.
local M = {}

local function load(spec)
  local folder = vim.fs.normalize(spec.dir)
  assert(vim.fn.isdirectory(folder) == 1, "Plugin " .. spec.name .. " is not installed")
  vim.opt.runtimepath:append(folder)
  for _, file in ipairs(vim.fn.glob(folder .. "/plugin/**/*.lua", true, true)) do
    vim.cmd("source " .. file)
  end
  if spec.opts then
    require(spec.name).setup(spec.opts)
  end
end

function M.setup(specs)
  vim.loader.enable()
  vim.go.packpath = vim.env.VIMRUNTIME
  local parsers = vim.fn.fnamemodify(vim.v.progpath, ":h:h") .. "/lib/nvim"
  vim.opt.runtimepath = { vim.fn.stdpath("config"), vim.fn.stdpath("data") .. "/site", vim.env.VIMRUNTIME, parsers }
  vim.go.loadplugins = false
  vim.tbl_map(load, specs)
end

return M
