"""Prints the coefficients of `hazard_excess` in ratings/math/functions-inl.h.

The function is phi(x) / (1 - Phi(x)) - x on x >= 0. It is fitted by a ratio of polynomials, with
least squares reweighted until the relative error is nearly level.
"""

from decimal import Decimal, getcontext

DEGREE = 11  # Of the denominator; the numerator has one less, so that the ratio falls as 1 / x.
PI = Decimal("3.14159265358979323846264338327950288419716939937510")


def hazard_excess(x: Decimal) -> Decimal:
    if x >= 3:
        fraction = Decimal(0)
        for depth in range(400, 0, -1):
            fraction = depth / (x + fraction)
        return fraction
    series, term = Decimal(0), x
    for odd in range(3, 300, 2):
        series += term
        term *= x * x / odd
    return 1 / ((PI / 2).sqrt() * (x * x / 2).exp() - series) - x


def solve(rows: list[list[Decimal]]) -> list[Decimal]:
    """Gauss-Jordan elimination on a positive definite system, right-hand side last."""
    for pivot in range(len(rows)):
        rows[pivot] = [value / rows[pivot][pivot] for value in rows[pivot]]
        for index, row in enumerate(rows):
            if index != pivot:
                rows[index] = [a - row[pivot] * b for a, b in zip(row, rows[pivot], strict=True)]
    return [row[-1] for row in rows]


def polynomial(coefficients: list[Decimal], x: Decimal) -> Decimal:
    return sum((c * x**power for power, c in enumerate(coefficients)), Decimal(0))


def main() -> None:
    getcontext().prec = 150
    steps = [Decimal(2 * step + 1) / 400 for step in range(200)]
    shares = [step * step * (3 - 2 * step) for step in steps]  # Denser towards both ends.
    points = [4 * share / (1 - share) for share in shares]
    wanted = [hazard_excess(x) for x in points]
    emphasis = [Decimal(1)] * len(points)
    denominator = [Decimal(1)] * (DEGREE + 1)
    for attempt in range(25):
        rows = []
        for x, y, weight in zip(points, wanted, emphasis, strict=True):
            scale = weight.sqrt() / (y * polynomial(denominator, x))
            powers = [scale * x**power for power in range(DEGREE + 1)]
            rows.append(powers[:-1] + [-y * p for p in powers[1:]] + [y * scale])
        normal = [
            [sum((row[i] * row[j] for row in rows), Decimal(0)) for j in range(2 * DEGREE + 1)]
            for i in range(2 * DEGREE)
        ]
        solution = solve(normal)
        numerator, denominator = solution[:DEGREE], [Decimal(1), *solution[DEGREE:]]
        errors = [
            abs(polynomial(numerator, x) / polynomial(denominator, x) / y - 1)
            for x, y in zip(points, wanted, strict=True)
        ]
        if attempt >= 5:
            emphasis = [w * e / max(errors) for w, e in zip(emphasis, errors, strict=True)]
    print("numerator:", ", ".join(repr(float(c)) for c in numerator))
    print("denominator:", ", ".join(repr(float(c)) for c in denominator))
    print(f"largest relative error: {float(max(errors)):.1e}")


if __name__ == "__main__":
    main()
