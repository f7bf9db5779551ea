from sandbox.render.quality import HIGH, LADDER, LOW, Governor


def play(governor, seconds_at_full_size, frames):
    seen = []
    for _ in range(frames):
        seen.append(governor.quality("auto"))
        governor.observe(max(seconds_at_full_size * seen[-1].scale ** 2, 1 / 60))
    return seen


def test_a_weak_gpu_settles_on_what_it_can_hold_and_recovers():
    governor = Governor(is_software=False)
    seen = play(governor, 0.036, 6000)
    assert seen[-3000:].count(LADDER[3]) > 2950
    assert play(governor, 0.001, 12_000)[-1] == HIGH


def test_a_fixed_setting_is_kept():
    governor = Governor(is_software=False)
    assert play(governor, 1, 100)[-1] == LOW
    assert governor.quality("high") == HIGH


def test_waiting_for_a_slow_screen_costs_no_quality():
    governor = Governor(is_software=False, refresh_rate=30)
    for _ in range(100):
        governor.observe(1 / 30)
    assert governor.quality("auto") == HIGH
