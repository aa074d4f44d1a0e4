"""Ways in which agents' prompts are really built, some leaking and some honest.

`make accuracy` fills them with real models' answers, and the simulator with random ones.
"""
