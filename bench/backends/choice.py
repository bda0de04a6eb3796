"""The one place that tells the three kinds of locator apart."""

from bench.backends.builtin import BuiltIn
from bench.backends.interface import Backend
from bench.backends.remote import Remote
from bench.backends.user.backend import UsersCode
from locators import registry


def backend_of(name: str, given: object = None) -> Backend:
    """`name` is a registered one or `module:Class`, or else names a class or an instance that is `given`."""
    if given is not None:
        return UsersCode.in_memory(name, given)
    if name not in registry.LOCATORS:
        return UsersCode.named(name)
    if registry.entry(name).remote:
        return Remote(name)
    return BuiltIn(name)
