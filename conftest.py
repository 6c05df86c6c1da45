pytest_plugins = ["quotaspec.fixtures.plugin"]
