import numpy as np

import colonnade as pd

rng = np.random.default_rng(0)
n = 500
orders = pd.DataFrame(
    {
        "order_id": np.arange(1000, 1000 + n),
        "date": pd.to_datetime("2023-01-01") + pd.to_timedelta(rng.integers(0, 365, n), unit="D"),
        "customer": rng.choice([f"C{i:03d}" for i in range(60)], n),
        "region": rng.choice(["North", "South", "East", "West"], n),
        "product": rng.choice(["Widget", "Gadget", "Doohickey"], n),
        "qty": rng.integers(1, 10, n),
        "price": rng.uniform(5, 50, n).round(2),
    }
)
orders.to_csv("orders.csv", index=False)
df = pd.read_csv("orders.csv", parse_dates=["date"])
df["revenue"] = df.qty * df.price
df["month"] = df["date"].dt.month
df["weekday"] = df["date"].dt.day_name()
df["quarter"] = "Q" + df["date"].dt.quarter.astype(str)
summary = df.describe()
summary_t = df[["qty", "price", "revenue"]].describe().T
text_summary = df[["customer", "region"]].describe()
total = df.revenue.sum()
by_region = df.groupby("region")["revenue"].sum().sort_values(ascending=False)
share = (by_region / by_region.sum() * 100).round(1)
top = df.groupby("customer").revenue.sum().nlargest(5).reset_index()
monthly = df.pivot_table(index="month", columns="product", values="revenue", aggfunc="sum")
growth = monthly.pct_change()
running = monthly.cumsum()
best_product = monthly.idxmax(axis=1)
mix = monthly.div(monthly.sum(axis=1), axis=0)
long = monthly.reset_index().melt(id_vars="month", value_name="revenue")
totals = pd.pivot_table(df, "qty", "region", "quarter", aggfunc="sum", margins=True)
stats = df.groupby(["region", "product"]).agg({"revenue": ["sum", "mean"], "qty": "max"})
stats.columns = ["_".join(parts) for parts in stats.columns]
north = stats.loc["North"]
flat = stats.reset_index()
df["region_share"] = df["revenue"] / df.groupby("region")["revenue"].transform("sum")
df["size"] = np.where(df["qty"] >= 5, "bulk", "single")
df.loc[df["price"] > 45, "size"] = "premium"
sizes = df["size"].value_counts(normalize=True)
big = df[(df.revenue > 200) & df.region.isin(["North", "East"])].sort_values("revenue").tail(3)
spring = df[df["date"].between("2023-03-01", "2023-05-31")]
rfm = df.groupby("customer").agg(
    last=("date", "max"), frequency=("order_id", "nunique"), money=("revenue", "sum")
)
rfm["recency"] = (df["date"].max() - rfm["last"]).dt.days
rfm["m"] = pd.qcut(rfm["money"], 4, labels=[1, 2, 3, 4])
rfm["r"] = pd.qcut(rfm["recency"].rank(method="first"), 4, labels=[4, 3, 2, 1])
rfm["score"] = rfm["m"].astype(int) + rfm["r"].astype(int)
segments = rfm.groupby(["r", "m"]).size().unstack(fill_value=0)
first_orders = df.sort_values(["date", "order_id"]).groupby("customer").head(1)
targets = pd.DataFrame({"region": ["North", "South", "East"], "target": [2e4, 1.5e4, 1.8e4]})
against = by_region.reset_index().merge(targets, how="left").fillna({"target": 0})
against["met"] = against.revenue >= against.target
records = against.to_dict("records")
by_month = df.set_index("date").sort_index()["revenue"].resample("MS").sum()
lines = [f"{row.region}: {row.revenue:.0f}" for row in against.itertuples()]
names = sorted(df["product"].unique())
