"""Puts the native module of this name in its own place, and loads the client's with it."""

from _cellwright_native import load

load("_cellwright_core")
load("_cellwright_client")
load("_cellwright_game")
