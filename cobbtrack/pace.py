"""How often background work is looked for, and how long it is waited for."""

SWEEP_EVERY_S = 3.0  # a process looks for due jobs, renews its leases and reports that it is alive
LEASE_S = 12.0  # a job whose process has not renewed it for so long is free again
SILENT_AFTER_S = 40.0  # a process that has not reported for so long is restarted
STALLED_AFTER_S = 90.0  # people are told of work that has waited so long

# The one retry policy. A failure spends an attempt; eleven attempts take about three days. An outage spends none.
RETRY_AFTER_S = (5, 30, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)
OUTAGE_WAIT_S = (5.0, 60.0)  # at first, and at most
MISSING_SETTING_WAIT_S = 3600.0  # or until the next start
