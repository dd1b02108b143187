import numpy as np

import colonnade as pd

rng = np.random.default_rng(1)
n = 300
df = pd.DataFrame(
    {
        "Survived": rng.integers(0, 2, n),
        "Pclass": rng.integers(1, 4, n),
        "Name": [f"Family{i % 40}, {rng.choice(['Mr', 'Mrs', 'Miss'])}. Given" for i in range(n)],
        "Sex": rng.choice(["male", "female"], n),
        "Age": np.where(rng.random(n) < 0.2, np.nan, rng.integers(1, 80, n)),
        "SibSp": rng.integers(0, 4, n),
        "Fare": rng.exponential(30, n),
        "Embarked": rng.choice(["S", "C", "Q", None], n, p=[0.6, 0.2, 0.15, 0.05]),
    }
)
shape = df.shape
missing = df.isnull().sum()
missing_share = df.isnull().mean().sort_values(ascending=False, kind="stable")
everything = df.describe(include="all")
distinct = df.nunique()
rate = df.groupby("Sex")[["Survived"]].mean()
both = df.groupby(["Sex", "Pclass"])["Survived"].mean().unstack()
table = pd.crosstab(df.Pclass, df.Survived, margins=True)
fares = df.groupby("Pclass")["Fare"].describe()
df["Title"] = df["Name"].str.split(", ").str[1].str.split(".").str[0]
df["Surname"] = df["Name"].str.split(",", expand=True)[0].str.strip()
df["Title"] = df["Title"].replace({"Miss": "Ms", "Mrs": "Ms"})
df["Age"] = df["Age"].fillna(df.groupby("Title")["Age"].transform("median"))
df["Embarked"] = df["Embarked"].fillna(df["Embarked"].mode()[0])
df["Alone"] = (df["SibSp"] == 0).astype(int)
df["AgeBand"] = pd.cut(df["Age"], 5)
bands = df[["AgeBand", "Survived"]].groupby("AgeBand", as_index=False).mean()
band_counts = df["AgeBand"].value_counts().sort_index()
by_band = df.pivot_table("Survived", ["Sex", pd.cut(df["Age"], [0, 18, 80])], "Pclass")
by_fare = df.pivot_table("Survived", "Sex", pd.qcut(df["Fare"], 2))
df["LogFare"] = np.log1p(df["Fare"])
df["Sex"] = df["Sex"].map({"male": 0, "female": 1})
q1, q3 = df["Fare"].quantile([0.25, 0.75])
outliers = df[df["Fare"] > q3 + 1.5 * (q3 - q1)]
df["Fare"] = df["Fare"].clip(upper=df["Fare"].quantile(0.99))
df.drop(["Name", "Surname", "AgeBand"], axis=1, inplace=True)
model = pd.get_dummies(df, columns=["Embarked", "Title"], drop_first=True)
numbers = df.select_dtypes(include="number")
scaled = (numbers - numbers.mean()) / numbers.std()
corr = numbers.corr()
strongest = corr["Survived"].drop("Survived").abs().sort_values(ascending=False)
pairs = corr.where(np.triu(np.ones(corr.shape), 1).astype(bool)).stack().dropna()
skew = numbers.skew()
train = model.sample(frac=0.8, random_state=0)
test = model.drop(train.index)
features = train.drop(columns="Survived").astype(float).to_numpy()
again = pd.concat([train, test]).sort_index()
repeated = df.duplicated(["Pclass", "Sex"]).sum()
df.columns = df.columns.str.lower()
adults = df.query("age >= 18 and pclass == 1")[["age", "fare"]].agg(["min", "max", "mean"])
