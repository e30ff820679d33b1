const lines = (text: string) =>
  text
    .trim()
    .split(/\s*[\n;]\s*/)
    .map((line) => line.split(" "));

/** Words that say how something is asked for, and nothing about what. */
export const STOP_WORDS = new Set(
  lines(`
a about above after again against also am an and any anything are as at be because been before being between both
but by can could d did do does doing during each either else even ever every few for from further had has have
having he hello her here hers hey hi him his how however i if in into is it its just let like ll m may me might
mine more most much must my myself need no nor not of on once only onto or other our ours own please quite re really
s same shall she should so some someone something such t than thank thanks that the their them then there these
they this those through to too until upon us ve very via want was we were what when where whether which while who
whom whose why will wish with within without would you your yours don didn doesn isn
able assist assistance help provide give tell know kindly specific particular certain various regarding
use using used tool tools mcp looking interested possible trying way
`).flat(),
);

/** Words that can stand for each other in a request. A word may be in several groups. */
export const SYNONYMS = lines(`
get fetch retrieve obtain read load view show see display; list enumerate show browse; check inspect verify examine
search find lookup look locate discover query seek; create make add new generate build; add insert append attach
update edit modify change alter patch set replace; delete remove erase destroy drop forget discard clear
write save store persist export; send post publish notify broadcast push; reply answer respond comment
run execute invoke evaluate exec; start begin launch open; stop end terminate kill quit close cancel abort
copy duplicate clone; move rename relocate transfer; convert transform turn export; merge combine join concatenate
split divide separate; download fetch pull; upload attach import; navigate visit go open browse goto
click tap press; type enter input fill; choose select pick; scroll swipe; wait sleep pause delay
calculate compute calculator math arithmetic; sum add total; count number amount; compare diff difference versus
analyze analyse analysis examine assess evaluate insight; summarize summarise summary overview digest recap
recommend suggest recommendation suggestion advice advise; translate translation; explain describe
extract scrape crawl parse; monitor watch track observe; validate verify check lint; fix repair debug troubleshoot
draw plot render visualize sketch paint; remember memory recall memorize; schedule plan arrange; book reserve reservation
buy purchase shop order; compress zip gzip archive; mute silence; approve accept confirm; undo revert restore rollback
login signin authenticate auth; enable activate; disable deactivate; rewrite rephrase paraphrase polish
learn study teach tutor; capture screenshot snapshot; simulate emulate mock; think reason thought; sort rank order
folder directory dir; file document doc; documentation docs manual reference guide; text content; info information detail metadata
image picture photo pic photograph; video movie clip film; audio sound voice speech; song music track
chart graph plot diagram visualization; website site webpage web page; url link address; internet web online
repository repo; issue ticket bug; task todo; database db; row record entry; column field property attribute
schema structure; spreadsheet excel sheet xlsx csv; presentation slide powerpoint ppt pptx deck; word docx
markdown md; javascript js; typescript ts; python py; kubernetes k8s; postgres postgresql pg; config configuration setting preference
environment env; application app program software; package library dependency module; terminal shell command bash cli
email mail inbox; message chat dm; user member person people account; team organization org workspace; customer client contact
meeting event appointment; note memo; tag label; category kind genre; error exception failure fault crash
alert warning alarm notification; incident outage; dialog popup modal; tab page window; phone mobile device smartphone
latest recent newest current; today daily; popular trending hot top; history past previous historical
location place position spot; coordinate latitude longitude geocode; route direction itinerary navigation; near nearby around local
distance far; elevation altitude height; car vehicle auto automobile drive; bike bicycle cycling; train rail railway
transit subway metro bus; flight airline airfare plane; hotel accommodation lodging stay; trip travel journey vacation holiday tour
price cost quote rate fee; cheap discount deal coupon bargain; stock share equity ticker; crypto cryptocurrency coin token
money cash fund; expense spend spending transaction payment; company business firm corporation; product item goods
job career employment vacancy hiring; resume cv; house home apartment property; news headline; article post story
paper publication literature; academic scholarly scientific research; author writer; book novel; question problem puzzle quiz
transcript subtitle caption transcription; recipe dish meal; restaurant dining eatery; weather forecast
example sample demo snippet; version release changelog; permission access privilege; status state progress health
performance speed slow latency; statistic stats metric analytics; law legal regulation; exercise workout fitness
`);

/** What a server is about, then after the colon the things that people name when they mean it. Read one way only. */
export const TOPICS = `
weather forecast: rain snow temperature sunny wind humidity storm cloudy umbrella climate
finance financial stock market: invest investor portfolio dividend earnings nasdaq etf bond trading ticker equity valuation
crypto cryptocurrency blockchain: bitcoin btc ethereum eth solana nft defi wallet
currency exchange: dollar euro yen yuan usd eur gbp cny forex
travel trip: hotel flight destination sightseeing attraction tourist resort itinerary beach
food recipe restaurant: cook dinner lunch breakfast ingredient cuisine eat bake vegan vegetarian dessert menu
health: doctor symptom disease medicine medical drug patient diet nutrition calorie
music: album artist playlist singer band lyric jazz guitar chord
movie tv: actor cinema series episode film
game: play player chess puzzle gaming
sport: football soccer basketball baseball tennis league nba nfl
news: breaking politics journalism happening
shopping product: buy purchase cart laptop headphones shoes clothes brand retailer
job: interview salary recruiter hire employer
education course learn: lesson student university school exam tutorial class
language translate: english spanish french german chinese japanese korean italian grammar vocabulary
legal law: court lawyer attorney contract lawsuit statute
estate property: rent mortgage bedroom condo
paper research: arxiv journal citation cite thesis doi study
marketing seo: keyword advertising campaign backlink ad
social: twitter tweet instagram facebook reddit linkedin tiktok follower
code: programming function compile refactor developer python java javascript rust
git: commit branch rebase checkout stash
database sql: select table mysql postgres sqlite
file: disk path txt json yaml csv pdf markdown
image: png jpg jpeg svg gif logo icon illustration
video: youtube mp4
browser: chrome firefox website webpage dom html button dropdown
mobile: android ios iphone
calendar: meeting appointment agenda reminder
time date: timezone clock today tomorrow hour
map place: city street restaurant cafe address
search: google bing
chart: trend histogram
metric: cpu usage throughput
`
  .trim()
  .split("\n")
  .map((line) => line.split(": ").map((side) => side.split(" ")) as [topics: string[], mentions: string[]]);

/** Short forms that stand for several words. */
export const SHORT_FORMS = new Map(
  lines(
    `pr pull request; prs pull request; mr merge request; ci build status check; tts text speech; ocr image text`,
  ).map(([short, ...words]) => [short!, words]),
);
