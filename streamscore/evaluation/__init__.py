"""A backtest of the serving code over history, and its report."""
