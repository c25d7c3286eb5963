-- require("agent.images"): tells text from pictures, and packs a picture for a tool's result.
local native = require("capdeck.native")

local MOST_BYTES <const> = 10 << 20
local SIGNATURES <const> = {
  ["image/png"] = "^\x89PNG\r\n\x1A\n",
  ["image/jpeg"] = "^\xFF\xD8\xFF",
  ["image/gif"] = "^GIF8[79]a",
  ["image/webp"] = "^RIFF....WEBP",
}

local images = {}

function images.is_text(bytes) return not bytes:find("\0", 1, true) and utf8.len(bytes) ~= nil end

function images.from_bytes(bytes)
  for mime_type, signature in pairs(SIGNATURES) do
    if bytes:find(signature) then
      if #bytes > MOST_BYTES then return nil, "too_large" end
      return { mime_type = mime_type, data = native.base64(bytes), bytes = #bytes }
    end
  end
  return nil, "unsupported"
end

return images
