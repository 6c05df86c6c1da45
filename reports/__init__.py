"""What a run leaves behind: the terminal summary, result files, the morning's page and the Allure report."""
