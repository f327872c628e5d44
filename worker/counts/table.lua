-- The document-frequency table. table.py describes the request and the reply.
-- Scripts do not roll back, so all changes are gathered in memory and written last.

local META, COUNTS, ARTICLES, AGES, LATE = unpack(KEYS)
local request = cmsgpack.unpack(ARGV[1])
local now = tonumber(redis.call('TIME')[1])

local HASH_LENGTH = 10
local LEASE_SECONDS = 10
local MOST_LATE = 10000
local CHUNK = 2000 -- unpack() cannot spread many more

-- An article as it is sent and stored. LANGUAGE is '' if it is not counted, and PREVIOUS is what `undo` goes back to.
local SOURCE, OFFSET, INDEX, TIME, VERSION, UPDATED, LANGUAGE, HASHES, PREVIOUS = 1, 2, 3, 4, 5, 6, 7, 8, 9

local function in_chunks(command, key, values)
  local replies = {}
  for first = 1, #values, CHUNK do
    local reply = redis.call(command, key, unpack(values, first, math.min(first + CHUNK - 1, #values)))
    if command == 'HMGET' then
      for i = 1, #reply do replies[first + i - 1] = reply[i] end
    end
  end
  return replies
end

local function append(list, first, second)
  local length = #list
  list[length + 1] = first
  list[length + 2] = second
end

-- The state --

redis.call('HSET', META, 'used', now) -- a full or read-only server refuses here, before anything has changed

local meta = {}
local fields = redis.call('HGETALL', META)
for i = 1, #fields, 2 do meta[fields[i]] = fields[i + 1] end

local function number(field) return tonumber(meta[field]) or 0 end

if redis.call('HLEN', ARTICLES) ~= number('articles') or redis.call('ZCARD', AGES) ~= number('articles')
  or redis.call('HLEN', COUNTS) ~= number('entities') then
  redis.call('UNLINK', unpack(KEYS)) -- one key was evicted or deleted, and the others mean nothing without it
  meta = {}
end

local changed_meta, counts, stored_counts, changed_articles = {}, {}, {}, {}

local function set_meta(field, value)
  meta[field], changed_meta[field] = value, true
end

local function split(packed)
  local hashes, missing = {}, {}
  for i = 1, #packed / HASH_LENGTH do
    local hash = string.sub(packed, (i - 1) * HASH_LENGTH + 1, i * HASH_LENGTH)
    hashes[i] = hash
    if not counts[hash] then missing[#missing + 1] = hash end
  end
  for i, stored in ipairs(in_chunks('HMGET', COUNTS, missing)) do
    local count = tonumber(stored) or 0
    counts[missing[i]], stored_counts[missing[i]] = count, count
  end
  return hashes
end

local function add(article, step, hashes)
  if not article or article[LANGUAGE] == '' then return end
  hashes = hashes or split(article[HASHES])
  for i = 1, #article[HASHES] / HASH_LENGTH do counts[hashes[i]] = counts[hashes[i]] + step end
  local size = 'size ' .. article[LANGUAGE]
  set_meta(size, number(size) + step)
end

local function get(id)
  if changed_articles[id] ~= nil then return changed_articles[id] end
  local stored = redis.call('HGET', ARTICLES, id)
  return stored and cmsgpack.unpack(stored)
end

local function replace(id, old, new, hashes)
  add(old, -1)
  add(new, 1, hashes)
  changed_articles[id] = new
end

local function write_articles()
  local kept, ages, gone = {}, {}, {}
  for id, article in pairs(changed_articles) do
    if article then
      append(kept, id, cmsgpack.pack(article))
      append(ages, article[TIME], id)
    else
      gone[#gone + 1] = id
    end
  end
  in_chunks('HSET', ARTICLES, kept)
  in_chunks('ZADD', AGES, ages)
  in_chunks('HDEL', ARTICLES, gone)
  in_chunks('ZREM', AGES, gone)
  changed_articles = {}
end

local function write_counts()
  local kept, gone, facts = {}, {}, {}
  for hash, count in pairs(counts) do
    if count ~= stored_counts[hash] then
      if count > 0 then append(kept, hash, count) else gone[#gone + 1] = hash end
    end
  end
  in_chunks('HSET', COUNTS, kept)
  in_chunks('HDEL', COUNTS, gone)
  set_meta('articles', redis.call('HLEN', ARTICLES))
  set_meta('entities', redis.call('HLEN', COUNTS))
  for field in pairs(changed_meta) do append(facts, field, meta[field]) end
  in_chunks('HSET', META, facts)
end

-- The order of versions --

-- Negative if `new` came before `old` in the same partition, zero if it is the same message, and otherwise positive.
-- An earlier offset with a later time is a new message in a topic that was made afresh.
local function arrival_order(new, old)
  if new[SOURCE] ~= old[SOURCE] then return 1 end
  local order = new[OFFSET] ~= old[OFFSET] and new[OFFSET] - old[OFFSET] or new[INDEX] - old[INDEX]
  return order < 0 and new[TIME] > old[TIME] and 1 or order
end

local function is_older(new, old)
  for field = VERSION, UPDATED do
    if new[field] and old[field] and new[field] ~= old[field] then return new[field] < old[field] end
  end
  return false
end

local function position(id, article)
  return id .. cmsgpack.pack(article[SOURCE], article[OFFSET], article[INDEX])
end

local late = {}

-- Returns whether `new` is superseded.
local function observe(id, new, hashes)
  local old = get(id)
  if old then
    local order = arrival_order(new, old)
    if order < 0 then -- a repeat, by a successor or by a zombie: it changes nothing, and gets the answer that it got before
      return redis.call('ZSCORE', LATE, position(id, new)) and true
    elseif is_older(new, old) then
      append(late, now, position(id, new))
      return true
    elseif order == 0 then
      new[PREVIOUS] = old[PREVIOUS]
    else
      if not changed_articles[id] then old[PREVIOUS] = false end -- an earlier batch will undo no more
      new[PREVIOUS] = cmsgpack.pack(old)
      if #new[PREVIOUS] > 65536 and old[PREVIOUS] then -- or many versions in one batch would cost their square
        old[PREVIOUS] = false
        new[PREVIOUS] = cmsgpack.pack(old)
      end
    end
    new[VERSION], new[UPDATED] = new[VERSION] or old[VERSION], new[UPDATED] or old[UPDATED]
  end
  replace(id, old, new, hashes)
  if new[TIME] > number('newest') then set_meta('newest', new[TIME]) end
  return false
end

local function undo(id, article)
  local stored = get(id)
  if stored and arrival_order(article, stored) == 0 then
    replace(id, stored, stored[PREVIOUS] and cmsgpack.unpack(stored[PREVIOUS]) or false)
  end
end

-- A bounded number, though more than a call can add, so that no call is long.
local function expire()
  local too_old = redis.call('ZCOUNT', AGES, '-inf', number('newest') - request.max_age - 1)
  local too_many = redis.call('ZCARD', AGES) - request.max_articles
  local count = math.min(math.max(too_old, too_many), #request.documents + 500)
  if count <= 0 then return end
  for _, id in ipairs(redis.call('ZRANGE', AGES, 0, count - 1)) do replace(id, get(id), false) end
end

-- Lost data --

local function is_behind()
  for source, committed in pairs(request.committed) do
    if number('offset ' .. source) < committed then return true end
  end
  return meta.rebuilder ~= nil
end

if request.action == 'restore' or request.action == 'finish' then
  if meta.rebuilder ~= request.token then return cmsgpack.pack({ state = 'wait' }) end
  set_meta('lease', now + LEASE_SECONDS)
elseif request.action == 'observe' and is_behind() then
  if meta.rebuilder and number('lease') > now then return cmsgpack.pack({ state = 'wait' }) end
  redis.call('HSET', META, 'rebuilder', request.token, 'lease', now + LEASE_SECONDS)
  return cmsgpack.pack({ state = 'rebuild' })
end

-- The call --

local answers = {}
for i, document in ipairs(request.documents) do
  local id, article, language, uncounted = unpack(document)
  if request.action == 'undo' then
    undo(id, article)
  else
    local hashes = split(article[HASHES] .. uncounted)
    local superseded = observe(id, article, hashes)
    local frequencies = {}
    for j = 1, #hashes do frequencies[j] = counts[hashes[j]] end
    answers[i] = superseded and { 0, {}, true } or { number('size ' .. language), frequencies, false }
  end
end
for source, offset in pairs(request.reached) do
  set_meta('offset ' .. source, offset)
  set_meta('time ' .. source, request.clock)
end

write_articles()
expire()
write_articles()
write_counts()
if #late > 0 then
  in_chunks('ZADD', LATE, late)
  redis.call('ZREMRANGEBYRANK', LATE, 0, -MOST_LATE - 1)
end
if request.action == 'finish' then redis.call('HDEL', META, 'rebuilder', 'lease') end

return cmsgpack.pack({ state = 'ok', answers = answers, articles = number('articles'), entities = number('entities') })
