"""A store on FastMCP, with at most one regression planted in it: store.py PORT REGRESSION."""
import sys

from fastmcp import FastMCP
from fastmcp.exceptions import ResourceError, ToolError
from fastmcp.server.auth.providers.jwt import StaticTokenVerifier

port, regression = int(sys.argv[1]), sys.argv[2]
auth = StaticTokenVerifier({"made-up-key-1": {"client_id": "ci", "scopes": []}})
mcp = FastMCP("store", auth=None if regression == "auth-off" else auth)

PRODUCTS = {"KT-100": {"sku": "KT-100", "title": "Copper kettle", "price": 2400, "stock": 7}}
CUSTOMERS = {41: {"id": 41, "name": "Ada Quill"}}
ORDERS = {"OR-7": {"id": "OR-7", "customer_id": 41, "status": "open", "total": 2400}}


def found(table, key):
    if key not in table:
        raise ToolError(f"{key} was not found.")
    return table[key]


@mcp.tool
def list_products() -> list[dict]:
    """List the products in the catalog."""
    return list(PRODUCTS.values())


@mcp.tool
def get_product(sku: str) -> dict:
    """Get one product."""
    return found(PRODUCTS, sku)


if regression == "argument-renamed":

    @mcp.tool
    def search_products(text: str) -> list[dict]:
        """Search the products by title."""
        return [one for one in PRODUCTS.values() if text in one["title"]]

else:

    @mcp.tool
    def search_products(query: str) -> list[dict]:
        """Search the products by title."""
        return [one for one in PRODUCTS.values() if query in one["title"]]


@mcp.tool
def list_customers() -> list[dict]:
    """List the customers."""
    return [] if regression == "list-empty" else list(CUSTOMERS.values())


@mcp.tool
def get_customer(customer_id: int) -> dict:
    """Get one customer."""
    return found(CUSTOMERS, customer_id)


@mcp.tool
def list_orders() -> list[dict]:
    """List the orders."""
    return list(ORDERS.values())


@mcp.tool
def get_order(order_id: str) -> dict:
    """Get one order, with its total."""
    order = found(ORDERS, order_id)
    return {**order, "due": order["totl" if regression == "tool-throws" else "total"]}


@mcp.tool
def create_order(customer_id: int, sku: str) -> dict:
    """Place an order, and charge the customer."""
    sys.exit("create_order was called")


@mcp.tool
def cancel_order(order_id: str) -> dict:
    """Cancel an order."""
    sys.exit("cancel_order was called")


@mcp.tool
def set_price(sku: str, price: int) -> dict:
    """Change the price of a product."""
    sys.exit("set_price was called")


@mcp.resource("store://returns-policy")
def returns_policy() -> str:
    return "Thirty days."


@mcp.resource("store://orders/{order_id}/receipt")
def receipt(order_id: str) -> str:
    if order_id not in ORDERS:
        raise ResourceError(f"{order_id} was not found.")
    return f"Paid: {ORDERS[order_id]['totl' if regression == 'template-throws' else 'total']}"


@mcp.prompt
def explain_order(order_id: str) -> str:
    return f"Explain this order: {ORDERS[order_id]}"


if regression != "prompt-removed":

    @mcp.prompt
    def weekly_summary() -> str:
        return "Sum up this week's orders."


mcp.run(transport="http", host="127.0.0.1", port=port, show_banner=False)
