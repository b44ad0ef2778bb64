import ast
import gc

from growshell_validators.trees import module_tree


def test_a_parse_that_another_interrupts_still_gives_its_tree():
    source, waiting = "x = [1, 2]\n" * 2000, ["y = 1"]

    def interrupt(phase, info):
        while waiting:
            ast.parse(waiting.pop())

    gc.collect()
    gc.callbacks.append(interrupt)
    try:
        assert len(module_tree(source).body) == 2000 and not waiting
    finally:
        gc.callbacks.remove(interrupt)
