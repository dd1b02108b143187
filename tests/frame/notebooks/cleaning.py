import io

import numpy as np

import colonnade as pd

raw = """ID, Full Name ,Signup Date,Plan,Monthly Fee,Age,Tags,Active
1,  ada lovelace,2021-03-04,Pro,"$1,200.50",36,math|code,yes
2,ALAN TURING ,2021-07-19,basic,$15.00,unknown,code,no
2,ALAN TURING ,2021-07-19,basic,$15.00,unknown,code,no
3,Grace Hopper,not a date,PRO,$99.90,85,navy|code,yes
4,,2022-01-30,,,41,,yes
5,Emmy Noether,2022-11-02,Basic,$15.00,53,math,no
"""
df = pd.read_csv(io.StringIO(raw))
df.columns = df.columns.str.strip().str.lower().str.replace(" ", "_")
df = df.drop_duplicates().reset_index(drop=True)
df["full_name"] = df["full_name"].str.strip().str.upper().fillna("Unknown")
df[["first", "last"]] = df["full_name"].str.split(" ", n=1, expand=True)
df["signup_date"] = pd.to_datetime(df["signup_date"], errors="coerce")
df["plan"] = df["plan"].str.lower().astype("category")
df["monthly_fee"] = df["monthly_fee"].str.replace("[$,]", "", regex=True).astype(float)
df["age"] = pd.to_numeric(df["age"], errors="coerce")
df["active"] = df["active"].eq("yes")
df["year"] = df["signup_date"].dt.year
df["label"] = df["signup_date"].dt.strftime("%b %Y")
df.insert(1, "code", "U" + df["id"].astype(str).str.zfill(3))
plans = df["plan"].value_counts(dropna=False)
categories = list(df["plan"].cat.categories)
incomplete = df[df.isna().any(axis=1)]
enough = df.dropna(thresh=12)
coders = df[df["tags"].str.contains("code", na=False)]
tags = df.assign(tag=df["tags"].str.split("|")).explode("tag")[["id", "tag"]].dropna()
tag_table = pd.crosstab(tags["id"].to_numpy(), tags["tag"].to_numpy())
df["band"] = np.select([df["monthly_fee"] > 100, df["monthly_fee"] > 20], ["a", "b"], "c")
extra = pd.DataFrame([{"id": 6, "full_name": "New User", "monthly_fee": 10.0}])
more = pd.concat([df[["id", "full_name", "monthly_fee", "age"]], extra], ignore_index=True)
by_id = more.set_index("id")
fee = by_id.loc[3, "monthly_fee"]
by_id.at[4, "monthly_fee"] = 0
by_id = by_id.rename(columns=str.upper).sort_values("MONTHLY_FEE", ascending=False)
oldest = df.loc[df["age"].idxmax(), "full_name"]
known = pd.notna(df["age"]).sum()
text = df[["code", "full_name", "signup_date", "monthly_fee", "active"]].to_csv(index=False)
