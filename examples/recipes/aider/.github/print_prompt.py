"""Prints the messages that aider sends before the user's, as JSON."""

import contextlib
import json
import os
import sys

sys.path.insert(0, os.getcwd())  # this arm's aider, and not an installed one
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

with contextlib.redirect_stdout(sys.stderr):
    from aider.coders import Coder
    from aider.io import InputOutput
    from aider.models import Model

    io = InputOutput(pretty=False, fancy_input=False, yes=True)
    coder = Coder.create(main_model=Model("gpt-4o"), edit_format="diff", io=io, use_git=False)
    coder.get_platform_info = lambda: "- Platform: Linux\n"  # the real one holds today's date
    messages = coder.format_messages().all_messages()

print(json.dumps(messages))
