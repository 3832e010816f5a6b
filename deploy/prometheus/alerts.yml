# alerts_test.yml shows when each fires and when it must not.
groups:
  - name: teamskill
    rules:
      - alert: TeamskillDown
        expr: up{job="teamskill"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      # Either no instance is rating the pool, or one has events waiting and commits none.
      # A pool that is merely quiet has no lag.
      - alert: TeamskillPoolStalled
        expr: |
          max by (pool) (teamskill_pool_state{state="rating"}) == 0
          or (
            max by (pool) (min_over_time(teamskill_lag_events[2m])) > 0
            and sum by (pool) (rate(teamskill_matches_total[2m])) == 0
          )
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "Pool {{ $labels.pool }} is not rating matches. /v1/pools gives the cause."

      # In time, not events, so that one threshold fits a pool of any size.
      - alert: TeamskillLagHigh
        expr: |
          max by (pool) (teamskill_lag_events)
          > 30 * (sum by (pool) (rate(teamskill_matches_total[5m])) > 0)
          and max by (pool) (teamskill_lag_events) > 100
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Pool {{ $labels.pool }} is over 30 seconds' work behind its input."

      - record: pool:teamskill_rejected_share:5m
        expr: |
          sum by (pool) (rate(teamskill_matches_total{result="rejected"}[5m]))
          / sum by (pool) (rate(teamskill_matches_total[5m]))

      - record: pool:teamskill_rejected_share:6h
        expr: |
          sum by (pool) (rate(teamskill_matches_total{result="rejected"}[6h]))
          / sum by (pool) (rate(teamskill_matches_total[6h]))

      # A feed that always has some bad events sets its own baseline.
      - alert: TeamskillRejectionsJumped
        expr: |
          pool:teamskill_rejected_share:5m > 0.02
          and sum by (pool) (increase(teamskill_matches_total{result="rejected"}[5m])) >= 10
          unless pool:teamskill_rejected_share:5m
            < 3 * (pool:teamskill_rejected_share:6h offset 1h < 0.1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Pool {{ $labels.pool }} is rejecting far more events than usual."

      - record: pool_model:teamskill_scored_matches:1h
        expr: sum by (pool, model) (increase(teamskill_scored_matches_total[1h]))

      - record: pool_model:teamskill_favourite_shortfall:1h
        expr: |
          sum by (pool, model) (increase(teamskill_favourite_expected_wins_total[1h]))
          - sum by (pool, model) (increase(teamskill_favourite_wins_total[1h]))

      # Against the model's own forecasts, since good matchmaking rightly brings accuracy near 50%.
      # Over n matches, luck has a deviation of at most sqrt(n) / 2, and this asks for four of those.
      - alert: TeamskillFavouritesLosing
        expr: |
          pool_model:teamskill_favourite_shortfall:1h
          > 0.08 * pool_model:teamskill_scored_matches:1h
          and pool_model:teamskill_favourite_shortfall:1h
          > 2 * sqrt(pool_model:teamskill_scored_matches:1h)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "In pool {{ $labels.pool }}, the favourites of {{ $labels.model }} win far less often than it forecasts."
