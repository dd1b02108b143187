# Order.
