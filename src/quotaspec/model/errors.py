"""The ways in which things go wrong. Each maps to one verdict or exit status."""


class QuotaspecError(Exception):
    """An error whose message is all that the user needs: it is shown without a traceback."""


class BadInput(QuotaspecError):
    """A mistake in a feature file or on the command line."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line  # within the table or YAML, from 1; 0 for the step itself


class Mismatch(QuotaspecError, AssertionError):
    """The cluster did not do what a step expects."""


class Unchecked(QuotaspecError):
    """A When step was turned down and no Then step looked at that."""


class Missing(QuotaspecError):
    """The cluster lacks something that the scenario needs, so it is skipped."""


class Broken(QuotaspecError):
    """Set-up or the connection failed, so nothing was learnt."""


class ClusterLost(Broken):
    """The cluster no longer answers, so the run stops."""


class NoCluster(QuotaspecError):
    """No usable cluster could be had."""
