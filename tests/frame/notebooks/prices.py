import numpy as np

import colonnade as pd

rng = np.random.default_rng(2)
days = pd.date_range("2022-01-03", periods=300, freq="B")
prices = pd.DataFrame(
    100 * np.exp(rng.normal(0, 0.01, (300, 3)).cumsum(axis=0)),
    index=days,
    columns=["AAA", "BBB", "CCC"],
)
prices.index.name = "date"
prices.iloc[10:13, 1] = np.nan
prices.to_parquet("prices.parquet")
prices = pd.read_parquet("prices.parquet").ffill()
returns = prices.pct_change().dropna()
log_returns = np.log(prices / prices.shift(1))
rebased = prices / prices.iloc[0] * 100
yearly = returns.agg(["mean", "std"]).T
yearly["sharpe"] = yearly["mean"] / yearly["std"] * np.sqrt(252)
covariance = returns.cov() * 252
portfolio = (returns * [0.5, 0.3, 0.2]).sum(axis=1)
wealth = (1 + portfolio).cumprod()
drawdown = wealth / wealth.cummax() - 1
worst_day = drawdown.idxmin()
beta = returns["AAA"].cov(portfolio) / portfolio.var()
signals = prices[["AAA"]].copy()
signals["fast"] = signals["AAA"].rolling(5).mean()
signals["slow"] = signals["AAA"].rolling(window=20, min_periods=1).mean()
signals["position"] = (signals["fast"] > signals["slow"]).astype(int)
trades = signals["position"].diff().abs().sum()
march = prices.loc["2022-03"]
summer = prices.loc["2022-06-01":"2022-08-31", "BBB"]
month_ends = prices.resample("ME").last()
by_month = returns.groupby(returns.index.month).mean()
tidy = prices.stack().rename("price").reset_index().rename(columns={"level_1": "ticker"})
tidy["change"] = tidy.groupby("ticker")["price"].diff()
tidy["rank"] = tidy.groupby("date")["change"].rank(ascending=False)
wide = tidy.pivot(index="date", columns="ticker", values="price")
both = pd.concat({"price": prices["AAA"], "return": returns["AAA"]}, axis=1, sort=True)
risk = returns.quantile(0.05)
up_days = (returns > 0).sum()
last = prices.tail(1).round(2).to_dict("list")
tidy.head(20).to_json("tidy.jsonl", orient="records", lines=True, date_format="iso")
reloaded = pd.read_json("tidy.jsonl", lines=True)
