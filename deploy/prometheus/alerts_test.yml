# Run with: promtool test rules deploy/prometheus/alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: an instance that stops answering
    interval: 1m
    input_series:
      - {series: 'up{job="teamskill",instance="a"}', values: 1 1 0 0 0 0}
      - {series: 'up{job="teamskill",instance="restarted"}', values: 1 1 1 1 0 1}
    alert_rule_test:
      - eval_time: 4m
        alertname: TeamskillDown
        exp_alerts:
          - exp_labels: {severity: critical, job: teamskill, instance: a}
            exp_annotations: {summary: a does not answer.}

  - name: a stuck pool and one that nobody rates, but not a quiet one or one with a standby
    interval: 1m
    input_series:
      - {series: 'teamskill_lag_events{pool="stuck"}', values: 0+50x20}
      - {series: 'teamskill_matches_total{pool="stuck",result="rated"}', values: 900x20}
      - {series: 'teamskill_lag_events{pool="quiet"}', values: 0x20}
      - {series: 'teamskill_matches_total{pool="quiet",result="rated"}', values: 900x20}
      - {series: 'teamskill_pool_state{pool="orphan",state="rating"}', values: 1 1 0x18}
      - {series: 'teamskill_pool_state{pool="pair",instance="a",state="rating"}', values: 0x20}
      - {series: 'teamskill_pool_state{pool="pair",instance="b",state="rating"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 3m, alertname: TeamskillPoolStalled, exp_alerts: []}
      - eval_time: 10m
        alertname: TeamskillPoolStalled
        exp_alerts:
          - exp_labels: {severity: critical, pool: stuck}
            exp_annotations: {summary: Pool stuck is not rating matches. /v1/pools gives the cause.}
          - exp_labels: {severity: critical, pool: orphan}
            exp_annotations: {summary: Pool orphan is not rating matches. /v1/pools gives the cause.}

  - name: the same lag is trouble for a slow pool and not for a fast one
    interval: 1m
    input_series:
      - {series: 'teamskill_lag_events{pool="slow"}', values: 5000x20}
      - {series: 'teamskill_matches_total{pool="slow",result="rated"}', values: 0+600x20}
      - {series: 'teamskill_lag_events{pool="fast"}', values: 5000x20}
      - {series: 'teamskill_matches_total{pool="fast",result="rated"}', values: 0+3000000x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: TeamskillLagHigh
        exp_alerts:
          - exp_labels: {severity: warning, pool: slow}
            exp_annotations: {summary: Pool slow is over 30 seconds' work behind its input.}

  - name: rejections that jump, but not a feed that was always a little dirty or one stray event
    interval: 1m
    input_series:
      - {series: 'teamskill_matches_total{pool="broken",result="rated"}', values: 0+1000x140}
      - {series: 'teamskill_matches_total{pool="broken",result="rejected"}', values: 0x120 0+200x20}
      - {series: 'teamskill_matches_total{pool="dirty",result="rated"}', values: 0+1000x140}
      - {series: 'teamskill_matches_total{pool="dirty",result="rejected"}', values: 0+50x140}
      - {series: 'teamskill_matches_total{pool="tiny",result="rated"}', values: 0+2x140}
      - {series: 'teamskill_matches_total{pool="tiny",result="rejected"}', values: 0x120 0+1x20}
    alert_rule_test:
      - {eval_time: 115m, alertname: TeamskillRejectionsJumped, exp_alerts: []}
      - eval_time: 135m
        alertname: TeamskillRejectionsJumped
        exp_alerts:
          - exp_labels: {severity: warning, pool: broken}
            exp_annotations: {summary: Pool broken is rejecting far more events than usual.}

  - name: favourites that stop winning, but not even matches or a few upsets
    interval: 1m
    input_series:
      - {series: 'teamskill_scored_matches_total{pool="swapped",model="elo"}', values: 0+100x80}
      - {series: 'teamskill_favourite_expected_wins_total{pool="swapped",model="elo"}', values: 0+68x80}
      - {series: 'teamskill_favourite_wins_total{pool="swapped",model="elo"}', values: 0+50x80}
      - {series: 'teamskill_scored_matches_total{pool="even",model="elo"}', values: 0+100x80}
      - {series: 'teamskill_favourite_expected_wins_total{pool="even",model="elo"}', values: 0+52x80}
      - {series: 'teamskill_favourite_wins_total{pool="even",model="elo"}', values: 0+50x80}
      - {series: 'teamskill_scored_matches_total{pool="few",model="elo"}', values: 0+0.5x80}
      - {series: 'teamskill_favourite_expected_wins_total{pool="few",model="elo"}', values: 0+0.34x80}
      - {series: 'teamskill_favourite_wins_total{pool="few",model="elo"}', values: 0+0.25x80}
    alert_rule_test:
      - eval_time: 75m
        alertname: TeamskillFavouritesLosing
        exp_alerts:
          - exp_labels: {severity: warning, pool: swapped, model: elo}
            exp_annotations:
              summary: In pool swapped, the favourites of elo win far less often than it forecasts.
