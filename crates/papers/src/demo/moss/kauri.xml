<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for goldtrace's demo. It describes no real trial. -->
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmid">991000011</article-id><article-id pub-id-type="doi">10.5555/invented.kauri</article-id>
<title-group><article-title>Moss baths for restless drivers (an invented study)</article-title></title-group>
<permissions><license><license-p>MIT OR Apache-2.0</license-p></license></permissions>
<abstract><p>We tried moss baths in drivers with restlessness.</p></abstract></article-meta></front><body>
<sec><title>Methods</title><p>We randomised adults to a moss bath (n = 64) or a plain bath (n = 85). Some dropped out.</p></sec>
<sec><title>Results</title><table-wrap><label>Table 1</label><caption><p>Fidget scores, mean (SD)</p></caption><table>
<thead><tr><th/><th>Moss bath (n = 58)</th><th>Plain bath (n = 81)</th></tr></thead><tbody>
<tr><td>Fidget score at baseline</td><td>25.1 (4.2)</td><td>25.7 (4.6)</td></tr>
<tr><td>Fidget score at 8 weeks</td><td>15.8 (6.3)</td><td>19.3 (5.8)</td></tr>
<tr><td>Fidget score at 6 months</td><td>17.6 (6.2)</td><td>20.4 (6.5)</td></tr>
</tbody></table></table-wrap></sec>
</body></article>
