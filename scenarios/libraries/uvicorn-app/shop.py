from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route


async def front_page(request):
    return PlainTextResponse("open")


app = Starlette(routes=[Route("/", front_page)])
