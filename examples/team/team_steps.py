"""Our team's sentences."""

from quotaspec.steps import Json, Project, given, then


@given("the standard quota for {size} pods")
def standard_quota(project: Project, size: int) -> None:
    """What our platform gives each team."""
    hard = {"pods": size, "requests.cpu": f"{size * 250}m"}
    project.create({"kind": "ResourceQuota", "metadata": {"name": "standard"}, "spec": {"hard": hard}})


@then("there is room for {count} more pod(s)")
def room_for(project: Project, count: int) -> None:
    """Waits until the standard quota says so."""

    def check(quota: Json) -> str | None:
        room = int(quota["status"]["hard"]["pods"]) - int(quota["status"]["used"]["pods"])
        return None if room == count else f"There is room for {room}."

    project.wait("quota", "standard", check)
