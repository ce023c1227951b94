from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

import stabcore.report
from api.console.advice import router as advice
from api.console.cards import router as cards

router = APIRouter(include_in_schema=False)
router.include_router(advice)
router.include_router(cards)

STATIC = Path(__file__).parent / "static"
# Named here, since the system's own table has `.js` as plain text on some machines.
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
THEME = Path(stabcore.report.__file__).parent / "templates" / "theme.css"
FILES = {path.name: path for path in (*STATIC.iterdir(), THEME) if path.suffix in MEDIA_TYPES}
HEADERS = {
    # A report opens under this policy too, and needs its inline style.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@router.get("/")
async def get_console() -> FileResponse:
    return await get_console_file("index.html")


@router.get("/report")
async def get_report_page() -> FileResponse:
    return await get_console_file("report.html")


@router.get("/console/{name}")
async def get_console_file(name: str) -> FileResponse:
    if name not in FILES:
        raise HTTPException(404)
    return FileResponse(FILES[name], headers=HEADERS, media_type=MEDIA_TYPES[FILES[name].suffix])
