"""A patient's history, a policy and a date in; tracked curves and alerts out. Pure functions throughout.

`evaluation.evaluate` takes these steps, under the headings that they have in docs/clinical-rules.md:

    The same curve             sides, identity, tracking
    Operations                 periods, operated
    Which films are compared   counting, series
    Alerts on a curve          rules, reversal, urgency; `replay` applies them to each film
    Alerts after surgery       alignment_rules
    An alert's life            closing, alerts

Beside it stand `numbering` (The same vertebra), `outcomes`, `milestones` and `lenke`, and the words of `sentences`
and `wording`.
"""
