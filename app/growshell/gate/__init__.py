"""The one way into the library: a proposal is checked, approved and committed."""
