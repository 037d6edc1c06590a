"""Outcomes as Markdown."""

from matrix import Outcome

HEADINGS = ["Row", "Size", "mixula", "Peers", "Lead over the fastest"]
WORST = 20


def print_line(cells: list[str]) -> None:
    print(f"| {' | '.join(' '.join(cell.replace('|', '/').split()) for cell in cells)} |", flush=True)


def print_table(title: str, lines: list[list[str]]) -> None:
    """More lines can follow."""
    print(f"\n{title}\n")
    for line in [lines[0], ["---"] * len(lines[0]), *lines[1:]]:
        print_line(line)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1e3 * seconds:.3g} ms"


def cells_of(outcome: Outcome) -> list[str]:
    def figure(seconds: float) -> str:
        return f"{outcome.updates / seconds / 1e9:.4g} G/s" if outcome.updates else duration(seconds)

    ours = [figure(outcome.seconds)] if outcome.seconds else []
    fastest_first = sorted(outcome.peers.items(), key=lambda item: item[1]["seconds"])
    peers = [f"{peer} {figure(answer['seconds'])}" for peer, answer in fastest_first]
    peers += [f"SKIPPED: {', '.join(outcome.skipped)}"] if outcome.skipped else []
    verdict = {True: "aim met", False: "aim missed", None: ""}[outcome.meets_aim]
    if outcome.errors:
        verdict = f"FAILED: {'; '.join(outcome.errors)[:400]}"
    elif outcome.ratio is not None:
        verdict = f"{outcome.ratio:.2f}x"
    return [outcome.name, outcome.size, "; ".join(filter(None, [*ours, outcome.note])), ", ".join(peers), verdict]


def print_worst(outcomes: list[Outcome]) -> None:
    led = sorted((outcome for outcome in outcomes if outcome.ratio), key=lambda outcome: -(outcome.ratio or 0))
    missed = [outcome for outcome in outcomes if outcome.meets_aim is False]
    if worst := [*missed, *led[-WORST:], *(outcome for outcome in outcomes if outcome.errors)]:
        lines = [[outcome.axis, *cells_of(outcome)] for outcome in worst]
        print_table("Missed aims, the smallest leads and failures, with the worst last", [["Axis", *HEADINGS], *lines])
