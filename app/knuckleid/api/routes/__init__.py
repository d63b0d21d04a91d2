"""The routes, one module a resource. Each hands its work to one service function."""
