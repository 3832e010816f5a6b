"""Ratings as the service and as `rate` give them, in a form that can be compared."""

from harness import as_lines, json_lines, teamskill


def generated(matches, players, *options):
    return teamskill(
        "generate", "--matches", matches, "--players", players, *options
    ).stdout.splitlines()


def by_player(records):
    """Leaves out what depends on the history of edits, and not on the matches in effect."""
    ignored = ("seq", "revision", "rank")
    return {r["player"]: {k: v for k, v in r.items() if k not in ignored} for r in records}


def rated_plainly(events, *options):
    arguments = ("rate", "-", "--order", "given", "--format", "jsonl", *options)
    return by_player(json_lines(teamskill(*arguments, input=as_lines(events)).stdout))


def admin(service, *arguments, pool="matches", **options):
    return teamskill("admin", *arguments, "--url", service.url, "--pool", pool, **options)


def exported(service, pool="matches"):
    return by_player(json_lines(admin(service, "export", pool=pool).stdout))
