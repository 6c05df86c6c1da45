"""Several projects, and who acts in them. Each scenario starts in a new project, which is called "main" here."""

from quotaspec.model.pods import manifest
from quotaspec.scenario.project import Project
from quotaspec.steps.arguments import Labels
from quotaspec.steps.sentences import given, when


@given('a project "{name}" labelled "{pairs}"')
def labelled_project(project: Project, name: str, pairs: Labels) -> None:
    """Make another project, and work in it from now on."""
    project.create({"kind": "namespaces", "metadata": {"name": project.own(name), "labels": pairs}})
    switch(project, name)


@given('a project "{name}" annotated "{pairs}"')
def annotated_project(project: Project, name: str, pairs: Labels) -> None:
    """The same, with annotations."""
    project.create({"kind": "namespaces", "metadata": {"name": project.own(name), "annotations": pairs}})
    switch(project, name)


@when('I work in project "{name}"')
def switch(project: Project, name: str) -> None:
    """Send later steps there."""
    project.work_in(name)


@given("I act as the project admin")
def act_as_admin(project: Project) -> None:
    """Send later When steps as a user who has only the admin role of this project. It needs impersonation."""
    user, group = project.own("admin"), "rbac.authorization.k8s.io"
    role = {"apiGroup": group, "kind": "ClusterRole", "name": "admin"}
    subjects = [{"apiGroup": group, "kind": "User", "name": user}]
    project.create(manifest(f"rolebindings.{group}", "quotaspec-admin", roleRef=role, subjects=subjects))
    project.act_as(user)
