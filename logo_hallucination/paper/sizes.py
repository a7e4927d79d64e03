"""How many logos a study takes. The command line reads this, so it imports nothing."""

DEFAULT_LIMIT = 500  # In each condition. That is all that open-logos has; fewer leave claims undecided.
PROJECTOR_FACTOR = 4  # Times the limit, in each split of the projector's diagnosis.
