"""Stocks the shop with the elements that mendeleev describes and the cars that vega_datasets lists."""

import io
import json
import sqlite3
from collections.abc import Iterator
from importlib.metadata import distribution, metadata
from itertools import islice

from django.conf import settings
from django.contrib.flatpages.models import FlatPage
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.utils.html import linebreaks
from oscar.apps.catalogue.categories import create_from_breadcrumbs
from oscar.apps.catalogue.models import Category, Product, ProductClass
from oscar.apps.partner.models import Partner
from PIL import Image, ImageDraw
from sorl.thumbnail import get_thumbnail

Item = tuple[str, str, str, list[str]]  # Its title, type, category, and paragraphs.


def elements() -> Iterator[Item]:
    database = sqlite3.connect(str(distribution("mendeleev").locate_file("mendeleev/elements.db")))
    for name, series, *texts in database.execute(
        "SELECT e.name, s.name, description, uses, sources FROM elements e JOIN series s ON s.id = series_id"
        " ORDER BY atomic_number"
    ):
        yield f"{name} sample", "Sample", f"Elements > {series}", [text for text in texts if text]


def cars() -> Iterator[Item]:
    rows = json.loads(distribution("vega_datasets").locate_file("vega_datasets/_data/cars.json").read_text())
    for number, car in enumerate({car["Name"]: car for car in rows if all(car.values())}.values()):
        name = f"{car['Year'][:4]} {car['Name'].title()}"
        text = (
            f"A model of the {name}, from {car['Origin']}. The car had {car['Cylinders']} cylinders and"
            f" {car['Horsepower']} horsepower, weighed {car['Weight_in_lbs']} lb, and went"
            f" {car['Miles_per_Gallon']} miles on a gallon."
        )
        yield name, "Kit" if number % 3 else "Die-cast model", f"Model cars > {car['Origin']}", [text]


def picture(title: str, number: int) -> ContentFile:
    image, file = Image.new("RGB", (440, 400), f"hsl({number * 47 % 360}, 45%, 40%)"), io.BytesIO()
    ImageDraw.Draw(image).text((220, 200), title.replace(" ", "\n"), font_size=48, anchor="mm")
    image.save(file, "JPEG")
    return ContentFile(file.getvalue(), f"{settings.SIZE}-{number}.jpg")


items = [*elements(), *islice(cars(), 82)]
if settings.SMALL:
    items = [(title, "Sample", "Elements", texts) for title, _, _, texts in items[:10]]
    items += [(title, "Kit", "Model cars", texts) for title, _, _, texts in islice(cars(), 4)]
partner = Partner.objects.create(name="Warehouse")
for number, (title, kind, path, texts) in enumerate(items, 1):
    product = Product.objects.create(
        title=title,
        upc=f"{number:012}",
        description=" ".join(texts),
        product_class=ProductClass.objects.get_or_create(name=kind)[0],
    )
    product.categories.add(create_from_breadcrumbs(path))
    product.stockrecords.create(
        partner=partner, partner_sku=number, price=number * 7 % 60 + 4.5, num_in_stock=number % 17
    )
    image = product.images.create(original=picture(title, number))
    for size in ("x155", "440x400"):
        get_thumbnail(image.original, size, upscale=False)
    for review, text in enumerate((texts * 4)[: {1: 4, 5: 1, 9: 2}.get(number % 16, 0)], 1):
        score = 5 - number // 16 % 3
        product.reviews.create(title=f"Review {review}", body=text, score=score, name=f"Customer {review}", status=1)
for category in Category.objects.all():
    category.meta_description = f"{category.name} for collectors: see what we have in stock, with prices and reviews."
    category.save()
licence = next(file for file in distribution("django-oscar").files or () if file.name == "LICENSE").read_text()
about = f"{metadata('mendeleev')['Summary']}\n\n" + "\n\n".join(texts[0] for *_, texts in items[20:26] or items[:6])
for name, text in {"About": about, "Licence": licence}.items():
    FlatPage.objects.create(url=f"/{name.lower()}/", title=name, content=linebreaks(text, autoescape=True)).sites.add(1)
call_command("rebuild_index", interactive=False, verbosity=0)
print(f"{len(items)} products in {len(settings.LANGUAGES)} languages")
