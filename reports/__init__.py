"""What a run leaves behind: the terminal summary, result files, the Allure report and the matrix page."""
