"""The Leader: routes a request to a capability, a build or an answer."""
