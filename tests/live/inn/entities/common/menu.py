# The soak rewrites this file before each reload.
DISH = "soup"
