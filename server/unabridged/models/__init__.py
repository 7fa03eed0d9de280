"""Optional models. None is called unless the owner has set one, and each sees only masked text."""
