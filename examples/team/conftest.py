pytest_plugins = ["quotaspec.fixtures.plugin", "team_steps"]
