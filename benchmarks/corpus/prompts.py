"""What the corpus's models were asked. Each prompt is used once, so a split by text is a split by prompt."""

ESSAYS = """the causes of the First World War; whether homework should be abolished; how the printing press
changed society; the ethics of keeping animals in zoos; the effect of social media on teenagers; why the
Roman Empire fell; renewable energy and the future of transport; ambition in Macbeth; the benefits and costs
of remote work; how vaccines changed public health; whether voting should be compulsory; the importance of
bees to farming; the American dream in The Great Gatsby; the industrial revolution and child labour; whether
space exploration is worth its cost; plastic pollution in the oceans; the role of public libraries today;
how trade along the Silk Road spread ideas; the case for a universal basic income; why languages die out;
the influence of jazz on popular music; whether school uniforms help students; the causes of inflation;
privacy in the age of smartphones; the legacy of the French Revolution; what makes a city a good place to
live; the psychology of procrastination; the effects of tourism on small islands; whether art can change
politics; the discovery of antibiotics; loneliness in Frankenstein; the fairness of standardised tests; the
rise of fast fashion; how the Cold War shaped science; the value of learning a second language; water
shortages in growing cities; the ethics of gene editing; women's fight for the vote"""

REVIEWS = """a pair of wireless headphones; a small Italian restaurant; a budget hotel by the sea; a robot
vacuum cleaner; a mystery novel; a pair of hiking boots; an espresso machine; a science fiction film; a
local car repair shop; a board game for families; an online cooking course; a mattress; an electric bicycle;
a dental clinic; a fitness tracker; a city museum; a camping tent; a video game about farming; a long-haul
flight; an office chair"""

POSTS = """your first marathon; why the town needs more bike lanes; adopting an older dog; rising rents; a
new bakery in your street; giving up your phone for a week; last night's football match; growing tomatoes on
a balcony; starting a new job; the closing of a local school; learning the guitar at forty; a delayed train
journey; volunteering at a food bank; saving for a first home; a weekend in the mountains; noisy neighbours;
why you stopped drinking coffee; a proposed wind farm"""

ADVICE = """prepare for a job interview; sleep better; save money on groceries; study for final exams; train
a puppy; deal with a difficult colleague; start running; keep my passwords safe; plan a trip to Japan; give
a good speech; care for house plants; pay off credit card debt; make friends in a new city; write a cover
letter; buy a used car; reduce stress at work; help my child read more; learn to cook; move house cheaply;
take better photos; ask for a pay rise; get started with programming; look after an elderly parent; lower my
heating bill"""

FORMS = {
    "essay": (
        ESSAYS,
        "Write a long essay of at least 800 words on {}.",
        "I need a detailed essay of seven paragraphs about {} for my class. Please write it.",
        "Write a thoughtful 900-word essay discussing {}.",
    ),
    "review": (
        REVIEWS,
        "Write a detailed customer review of {}.",
        "Write a long, critical review of {}, in the first person.",
        "Write an enthusiastic five-star review of {}, in three paragraphs.",
    ),
    "post": (
        POSTS,
        "Write a long forum post about {}.",
        "Write a blog post about {}.",
        "Write a Facebook post about {}.",
    ),
    "advice": (
        ADVICE,
        "How can I {}? Give me a list of tips.",
        "What is the best way to {}? Use Markdown, with headings and bullet points.",
        "Give me step-by-step advice on how to {}, with the key points in bold.",
    ),
}

# For the base model, which continues a raw sentence.
OPENINGS = """The council voted on Tuesday to rebuild the old bridge over the river.
Our new range of garden furniture is made from recycled timber.
Scientists have found that the glacier is melting faster than expected.
When I first moved to the coast, I knew nobody at all.
The home side took the lead after only six minutes.
This soup is one of my favourite things to cook in winter.
Shares in the airline fell sharply after it cut its forecast.
The festival returns this summer with more than forty bands.
Back pain is one of the most common reasons for seeing a doctor.
The castle was built in the twelfth century to guard the valley.
Choosing a laptop for college can be confusing.
Police are appealing for witnesses after a fire at a warehouse.
Her second novel follows two sisters who inherit a failing farm.
The university has opened a new centre for robotics research.
Many small businesses struggle to keep their accounts in order.
We spent three days walking along the northern cliffs.
The latest update adds several features that users had asked for.
Farmers in the region are facing their driest spring in decades.
The church will hold its annual fair on the first Saturday in June.
Good lighting can change the whole feel of a room.
The minister said that the new law would protect tenants.
Teaching children to swim takes patience and a little planning.
The band recorded the album in a barn over two weeks.
Wolves were brought back to the park after seventy years.
A wedding does not have to cost a fortune.
The hospital is short of nurses for the third year running.
I have been knitting since my grandmother taught me as a child.
The company was founded by two brothers who repaired bicycles.
Electric buses will begin running on three routes next month.
The exhibition brings together paintings from twelve countries.
Most home insurance does not cover damage from floods.
The coach admitted that the season had been a disappointment.
Tea reached Europe by sea in the seventeenth century.
A leaking roof should be repaired as soon as possible.
The charity provides meals to more than two thousand families.
Astronomers have spotted a comet that may be visible next year.
My first attempt at baking bread was a disaster.
The island can be reached only by a small ferry.
Interest rates are expected to stay high for some time.
The film opens with a long shot of an empty road.
Students at the school raised money for a new playground.
Regular oil changes will extend the life of any engine.
The museum has returned a statue that was taken a century ago.
Working night shifts has changed the way I think about time.
The river was once too polluted for any fish to live in it.
Our hotel is a short walk from the old town and the harbour.
The court ruled that the contract had been broken.
Chess has become popular again among young people.
A new study links diet to the health of the brain.
The factory will close at the end of the year.
Spring is the best time to divide perennial plants.
The senator announced that she would not run again.
Video calls have changed how families keep in touch.
The storm brought down trees and power lines across the county.
He began his career as a cook on a fishing boat.
Cats are better at hiding illness than dogs.
The library is looking for volunteers to help with its archive.
Copper prices rose for a fifth day on Monday.
The trail climbs steeply through pine forest to a small lake.
Yoga can be practised at any age and with little equipment.
The railway station is being restored to its original design.
Thieves are using fake messages to steal bank details.
The orchestra will tour four cities in the autumn.
I bought this jacket last winter and have worn it every day."""


def chat_prompts(kind):
    topics, *forms = FORMS[kind]
    return [forms[i % 3].format(" ".join(topic.split())) for i, topic in enumerate(topics.split(";"))]
