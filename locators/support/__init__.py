"""What several locators need, and that is not about puns."""
