"""Runs language models with libtenon. docs/python.md is the manual."""

from tenon.calls import Error, Status
from tenon.context import Context, Pooling
from tenon.model import Image, Model
from tenon.reply import Event, Finish, Kind, Reply
from tenon.runtime import Runtime

__all__ = ["Context", "Error", "Event", "Finish", "Image", "Kind", "Model", "Pooling", "Reply", "Runtime", "Status"]
