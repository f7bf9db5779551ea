from sandbox.render.quality import HIGH, LEVELS, LOW, AdaptiveQuality


def play(adaptive, seconds_at_full_size, frames):
    seen = []
    for _ in range(frames):
        seen.append(adaptive.quality("auto"))
        adaptive.observe(max(seconds_at_full_size * seen[-1].scale ** 2, 1 / 60))
    return seen


def test_a_weak_gpu_settles_on_what_it_can_hold_and_recovers():
    adaptive = AdaptiveQuality(is_software=False)
    seen = play(adaptive, 0.036, 6000)
    assert seen[-3000:].count(LEVELS[3]) > 2950
    assert play(adaptive, 0.001, 12_000)[-1] == HIGH


def test_a_fixed_setting_is_kept():
    adaptive = AdaptiveQuality(is_software=False)
    assert play(adaptive, 1, 100)[-1] == LOW
    assert adaptive.quality("high") == HIGH


def test_waiting_for_a_slow_screen_costs_no_quality():
    adaptive = AdaptiveQuality(is_software=False, refresh_rate=30)
    for _ in range(100):
        adaptive.observe(1 / 30)
    assert adaptive.quality("auto") == HIGH
