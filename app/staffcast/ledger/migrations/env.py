"""Alembic's entry point. database.py hands it a connection that already holds the lock."""

from alembic import context

context.configure(transactional_ddl=True, **context.config.attributes)
context.run_migrations()
