"""Which model is the Partner and what the calls cost: `/model`, `/usage` and the daily allowance."""
