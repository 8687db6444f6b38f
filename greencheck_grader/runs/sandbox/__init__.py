"""Confining student code. docs/sandbox.md says what each kind stops."""
