"""The list of features. Nothing else has to name a new one."""

from importlib import import_module

from pair.engine.feature import Features

# Folders in pair/features/. An event's handlers run in this order, except where a feature's `after` says otherwise.
_NAMES = (
    "model_use",
    "clients",
    "cards",
    "recall",
    "knowledge",
    "forgetting",
    "plans",
    "sessions",
    "goals",
    "editor",
    "runs",
    "marks",
    "changes",
    "hindsight",
    "ledger",
    "suggestions",
    "agents",
    "pickup",
    "chat",
    "partner",
    "checking",
    "debrief",
    "routines",
    "promises",
    "meetings",
    "thoughts",
    "alerts",
    "noticing",
    "tasks",
    "remarks",
    "investigations",
    "generation",
    "races",
    "voice",
    "views",
    "status",
)

FEATURES = Features({name: import_module(f"pair.features.{name}.feature").FEATURE for name in _NAMES})
