// The TeamSkill paper's protocol: which matches each model learns from and is tested on.
#pragma once

#include "stream/backtest/backtest.h"
#include "stream/backtest/held_history.h"

namespace teamskill {

// Fills in the scores, times and events of a backtest that already names its models.
Status run_trials(const HeldHistory& history, const PoolConfig& config, const Protocol& protocol,
                  Workers& workers, const BacktestProgress& progress, Backtest& backtest);

}  // namespace teamskill
