import gc
import threading

from analysis.engine.scoring.garbage_collection import pause_garbage_collection


def test_a_pause_that_starts_while_another_ends_leaves_the_collector_enabled(monkeypatch):
    """The first pause ends between the second one's reading of the collector's state and its disabling of it."""
    first_pause = pause_garbage_collection()
    first_pause.__enter__()
    ending_thread = threading.Thread(target=first_pause.__exit__, args=(None, None, None))
    disable_collector = gc.disable

    def end_first_pause():
        if ending_thread.ident is None:
            ending_thread.start()
            ending_thread.join(timeout=1)

    monkeypatch.setattr(gc, "disable", lambda: (end_first_pause(), disable_collector()))
    try:
        with pause_garbage_collection():
            end_first_pause()
            ending_thread.join()
            assert not gc.isenabled()
        assert gc.isenabled()
    finally:
        gc.enable()


def test_a_collector_that_was_disabled_stays_disabled():
    gc.disable()
    try:
        with pause_garbage_collection():
            pass
        assert not gc.isenabled()
    finally:
        gc.enable()
