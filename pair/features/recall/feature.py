"""What the recall feature brings to the daemon."""

from pair.engine.contract.tools import RoleTool
from pair.engine.feature import Feature
from pair.features.recall import handlers
from pair.features.recall.answers import grounded, recall_tool
from pair.features.recall.forget import FORGET

FEATURE = Feature(
    routes=[handlers.routes], tools=[RoleTool("navigator", 20, recall_tool)], add_to_prompt=grounded, forget=FORGET
)
