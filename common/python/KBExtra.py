"""KBEngine's bot scripts import this module of its sample clients. It has no names."""
